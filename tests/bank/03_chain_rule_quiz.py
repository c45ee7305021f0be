"""The given numbers (x, y, w1, ...) and the earlier cells' values are in scope, as they are for a student."""

from helper.own_numbers import chain_rule_numbers
from solutions.chain_rule import chain_forward
from tests.bank import Right, Wrong

NUMBERS = {name: value for name, value in chain_rule_numbers("instructor").items() if name != "lr"}
FORWARD = chain_forward(**NUMBERS)
LOSS = "def chain_loss(x, y, w1, b1, w2, b2):\n    "


def typed(name, right, wrong):
    return [Right(f"{name} = {value!r}") for value in right] + [
        Wrong(f"{name} = {value!r}", named) for value, named in wrong.items()
    ]


ANSWERS = {
    "own_forward": [
        Right(f"z1, a1, z2, L = {FORWARD}"),
        Right(f"z1, a1, z2, L = {[f' {value},0 '.replace('-', '−') for value in FORWARD]}"),
        Wrong("z1 = w1 * x; a1 = z1**2; z2 = w2 * a1 + b2; L = (z2 - y)**2", "z1: The bias is missing"),
        Wrong("z1 = w1 * x + b1; a1 = z1**2; z2 = w2 * a1 + b2; L = (z2 - y)**2 / 2", "no half"),
        Wrong("z1 = w1 * x + b1; a1 = 2 * z1; z2 = w2 * a1 + b2; L = (z2 - y)**2", "doubled"),
        Wrong("z1 = w1 * x + b1; a1 = z2 = L = ...", "a1 has no value"),
        Wrong("z1, a1, z2, L = 2, 4, 4, 1", ""),
    ],
    "own_backward": [
        Right("dL_dz2 = 2.0 * z2 - 2 * y; dL_da1 = 2 * w2 * (z2 - y); dL_dz1 = 4 * z1 * w2 * (z2 - y)"),
        Wrong("dL_dz2 = 2 * (y - z2); dL_da1 = dL_dz2 * w2; dL_dz1 = dL_da1 * 2 * z1", "sign is reversed"),
        Wrong("dL_dz2 = 2 * (z2 - y); dL_da1 = w2; dL_dz1 = 2 * z1", "local derivative alone"),
        Wrong("dL_dz2 = 2 * (z2 - y); dL_da1 = dL_dz2 * w2; dL_dz1 = dL_da1 * 2 * a1", "at its input"),
        Wrong("dL_dz2 = dL_da1 = dL_dz1 = 0", ""),
    ],
    "own_gradients": [
        Right("dL_db2 = 2 * (z2 - y); dL_dw2 = dL_db2 * z1**2; dL_db1 = str(dL_dz1); dL_dw1 = x * dL_dz1"),
        Wrong("dL_dw2, dL_db2, dL_dw1, dL_db1 = dL_dz2 * a1, 1, dL_dz1 * x, 1", "local derivative alone"),
        Wrong("dL_dw2, dL_db2, dL_dw1, dL_db1 = dL_dz2 * a1, dL_dz2, dL_dz1 * w1, dL_dz1", "gradient for x"),
    ],
    "own_step": [
        Right("""
            new_w2, new_b2 = round(w2 - dL_dw2 / 1000, 3), round(b2 - dL_db2 / 1000, 3)
            new_w1, new_b1 = f"{w1} - 0.001 ({dL_dw1})", f"{b1 - dL_db1 / 1000:.3f}".replace(".", ",")
        """),
        Wrong(
            """
            new_w2, new_b2 = w2 + lr * dL_dw2, b2 + lr * dL_db2
            new_w1, new_b1 = w1 + lr * dL_dw1, b1 + lr * dL_db1
            """,
            "uphill",
        ),
        Wrong("new_w2, new_b2, new_w1, new_b1 = w2, b2, w1, b1", ""),
    ],
    "chain_loss": [
        Right(LOSS + "return (w2 * (w1 * x + b1) ** 2 + b2 - y) ** 2"),
        Right(LOSS + "import numpy as np; return np.square(y - np.polyval([w2, 0, b2], w1 * x + b1))"),
        Right(LOSS + "z = w1 * x + b1; print(z); error = w2 * z * z + b2 - y; return error * error"),
        Wrong(LOSS + "return 0.5 * (w2 * (w1 * x + b1) ** 2 + b2 - y) ** 2", "halve"),
        Wrong(LOSS + "return (w2 * (w1 * x) ** 2 - y) ** 2", "leave out the biases"),
        Wrong(LOSS + "z1 = w1 * x + b1; return (w2 * z1 + b2 - y) ** 2", "skip the activation"),
        Wrong(LOSS + "return w2 * (w1 * x + b1) ** 2 + b2 - y", "without squaring"),
        Wrong(LOSS + "a1 = (w1 * x + b1) ^ 2; z2 = w2 * a1 + b2; return (z2 - y) ^ 2", "with ^"),
        Wrong(LOSS + "return L", ""),
        Wrong(LOSS + "return abs(w2 * (w1 * x + b1) ** 2 + b2 - y)", ""),
    ],
    "formula_w2": typed(
        "formula_w2",
        ["∂L/∂w₂ = 2(z₂ − y)·z₁²", "2*(w2*(w1*x+b1)**2+b2-y)*(w1*x+b1)**2", "-2a_1[y - z_2]"],
        {
            "(z2-y)a1": "factor of 2",
            "2(z2-y)w2": "with respect to a1",
            "dL_dz2 * a1": "no meaning",
            -8: "quotes",
        },
    ),
    "formula_w1": typed(
        "formula_w1",
        ["2(z2-y) * w2 * 2z1 * x", "4w2x(w1x+b1)(w2a1+b2-y)", "dL/dw1 = 4 x w2 z1 z2 - 4 x w2 z1 y"],
        {"2(z2-y) w2 x": "activation's derivative is missing", "4(z2-y) w2 w1 x^2": "", "0": ""},
    ),
    "formula_input": typed("formula_input", ["2 w1 w2 (w1 x + b1)"], {"4(z2-y)w1w2z1": "the prediction"}),
    "formula_shortcut": typed(
        "formula_shortcut",
        ["2(z2-y) w2 2 z1 + 2(z2-y)", "(4 w2 z1 + 2)(w2 z1^2 + b2 + z1 - y)"],
        {"4 w2 z1 (z2 - y)": "second path", "(4 w2 z1 + 2)(w2 z1^2 + b2 - y)": ""},
    ),
    "formula_shared": typed(
        "formula_shared",
        ["2(z2-y)a1 + 4(z2-y)wz1x", "2 (z2 - y) z1 (3wx + b1)"],
        {"2(z2-y)z1^2": "second layer only", "2(z2-y)(a1 + 2 w2 z1 x)": "no meaning"},
    ),
    "gradient_sign_meaning": typed("gradient_sign_meaning", [" b "], {"C": "tiny changes"}),
    "predicted_change": typed("predicted_change", ["-0,048", -24 * 0.002], {0.048: "negative", -0.047: ""}),
    "gradient_for_new_target": typed("gradient_for_new_target", ["−32", -32.0], {-64: "fourfold"}),
    "why_loss_rose": typed("why_loss_rose", ["(c)"], {"A": "bias gradients are right"}),
    "flat_activation": typed(
        "flat_activation", [["d", "a", "b"]], {"A, B": "left out", "ABDE": "from a1 to z1"}
    ),
    "why_backwards": typed("why_backwards", ["d"], {"B": "forward values"}),
}
