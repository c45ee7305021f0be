from tests.bank import Right, Wrong
from tests.bank.writing import writer

affine = writer("affine_backward(dZ, X, W)")
relu = writer("relu_backward(dH, Z)")
sigmoid = writer("sigmoid_backward(dH, Z)")
tanh = writer("tanh_backward(dH, Z)")
numerical = writer("numerical_gradient(f, x, h=1e-5)")
error = writer("gradient_error(analytic, numeric)")
trace = writer("forward_trace(X, layers)")
mlp = writer("mlp_backward(X, layers, dZ)")

NORMS = "a, n, gap = (np.sqrt(np.sum(v**2)) for v in (analytic, numeric, analytic - numeric))"
AFFINE_SLIPS = [
    ({"db": "np.mean(dZ, 0)"}, "average the bias"),
    ({"db": "dZ"}, "do not reduce"),
    ({"db": "np.sum(dZ, axis=1)"}, "wrong axis"),
    ({"db": "np.sum(dZ)"}, "wrong axis"),
    ({"db": "np.ones((1, len(dZ))) @ dZ"}, "axis of length 1"),
    ({"dW": "dZ.T @ X / len(dZ)", "db": "dZ.mean(0)"}, "divide by the batch size"),
    ({"dW": "np.dot(X.T, dZ)"}, "transpose is missing"),
    ({"dW": "np.dot(dZ, X)"}, "transpose is missing"),
    ({"dX": "dZ @ W.T"}, "transpose is missing"),
    ({"db": "dZ[0]"}, ""),
]


def gradients(dX="dZ @ W", dW="dZ.T @ X", db="dZ.sum(0)"):
    return f"{dX}, {dW}, {db}"


def differences(start="x = x.astype(float)", low="old - h", over="2 * h", restore="x[i] = old"):
    return numerical(
        start,
        "g = np.zeros(x.shape)",
        "for i, old in np.ndenumerate(x.copy()):",
        "    x[i] = old + h",
        "    up = f(x)",
        f"    x[i] = {low}",
        f"    g[i] = (up - f(x)) / ({over})",
        f"    {restore}",
        "return g",
    )


def looped(start="", bias="b", into="Hs[i]", mask="Zs[i - 1] > 0", result="grads", **slips):
    return mlp(
        "Hs, Zs, grads = [X], [], []",
        "for W, b in layers:",
        f"    Zs.append(Hs[-1] @ W.T + {bias})",
        "    Hs.append(np.maximum(0, Zs[-1]))",
        start,
        "for i in range(len(layers) - 1, -1, -1):",
        f"    X, W = {into}, layers[i][0]",
        f"    dH, dW, db = {gradients(**slips)}",
        "    grads.insert(0, (dW, db))",
        "    if i:",
        f"        dZ = dH * ({mask})",
        f"return {result}",
    )


def two_layers(unpack):
    return mlp(
        f"(W1, b1), (W2, b2) = {unpack}",
        "Z = X @ W1.T + b1",
        "dZ1 = (dZ @ W2) * (Z > 0)",
        "return [(dZ1.T @ X, dZ1.sum(0)), (dZ.T @ np.maximum(Z, 0), dZ.sum(0))]",
    )


def own_test(
    claim="np.shape(A) == B.shape and np.allclose(A, B)", dZ="rng.normal(size=(n, outputs))", parts=":"
):
    return f"""
    @given(n=sizes, inputs=sizes, outputs=sizes, seed=seeds)
    def backward_property(f, n, inputs, outputs, seed):
        rng = np.random.default_rng(seed)
        dZ, X, W = {dZ}, rng.normal(size=(n, inputs)), rng.normal(size=(outputs, inputs))
        for A, B in list(zip(f(dZ, X, W), affine_backward(dZ, X, W)))[{parts}]:
            assert {claim}
    """


ANSWERS = {
    "affine_backward": [
        Right(affine("dZ, X, W = map(np.float32, (dZ, X, W))", "return dZ @ W, dZ.T @ X, dZ.sum(0)")),
        Right(affine("return [np.einsum('no,oi->ni', dZ, W), (X.T @ dZ).T, sum(dZ)]")),
        Right(
            affine("print(dZ.shape)", "yield dZ.dot(W)", "yield dZ.T.dot(X)", "yield np.ones(len(X)) @ dZ")
        ),
        Right(
            affine(
                "dW = sum(np.outer(d, x) for d, x in zip(dZ, X))",
                "return [[d @ w for w in W.T] for d in dZ], dW, [sum(column) for column in dZ.T]",
            )
        ),
        *(Wrong(affine(f"return {gradients(**slips)}"), named) for slips, named in AFFINE_SLIPS),
        Wrong(affine("return dZ.T @ X, dZ.sum(0), dZ @ W"), "wrong order"),
        Wrong(affine("return dZ, X, W"), ""),
    ],
    "relu_backward": [
        Right(relu("return np.where(Z >= 0, dH, 0)")),
        Right(relu("return dH * np.heaviside(Z, 0.5)")),
        Right(relu("dZ = dH.copy()", "dZ[Z <= 0] = 0", "return dZ")),
        Right(relu("return [[d if z > 0 else 0 for d, z in zip(*rows)] for rows in zip(dH, Z)]")),
        Wrong(relu("return np.maximum(dH, 0)"), "mask from the upstream"),
        Wrong(relu("return np.where((dH > 0) & (Z > 0), dH, 0)"), "negative gradients"),
        Wrong(relu("return (Z > 0).astype(float)"), "slope alone"),
        Wrong(relu("return dH * np.maximum(Z, 0)"), "value, not by its slope"),
        Wrong(relu("return Z * (dH > 0)"), "exchanged"),
        Wrong(relu("return np.where(Z > 0, 0, dH)"), "inverted"),
        Wrong(relu("dH[Z <= 0] = 0", "return dH"), "changes its arg"),
        Wrong(relu("return dH * np.maximum(Z, 0) / Z"), ""),
        Wrong(relu("return dH * np.sign(Z)"), ""),
        Wrong(relu("return dH"), ""),
    ],
    "sigmoid_backward": [
        Right(sigmoid("s = 1 / (1 + np.exp(-np.float32(Z)))", "return dH * s * (1 - s)")),
        Right(sigmoid("s = 1 / (1 + 2.71828 ** -np.clip(Z, -30, 30))", "return dH * s * (1 - s)")),
        Wrong(sigmoid("s = 1 / (1 + np.exp(-np.clip(Z, -10, 10)))", "return dH * s * (1 - s)"), ""),
        Right(sigmoid("s = 1 / (1 + np.exp(-Z))", "return s * (1 - s) * dH")),
        Right(sigmoid("return dH * np.exp(-Z) / (1 + np.exp(-Z)) ** 2")),
        Right(sigmoid("import math", "return dH / np.vectorize(lambda z: 2 + 2 * math.cosh(z))(Z)")),
        Wrong(sigmoid("return Z * (1 - Z) * dH"), "feed the pre-activation"),
        Wrong(sigmoid("s = 1 / (1 + np.exp(-Z))", "return s * (1 - s)"), "slope alone"),
        Wrong(sigmoid("return dH / (1 + np.exp(-Z))"), "value, not by its slope"),
        Wrong(sigmoid("s = 1 / (1 + np.exp(-dH))", "return Z * s * (1 - s)"), "exchanged"),
        Wrong(sigmoid("s = 1 / (1 + np.exp(-Z.clip(-10, 10)))", "return dH * s * (1 - s)"), ""),
    ],
    "tanh_backward": [
        Right(tanh("return dH * (1 - np.tanh(np.float32(Z)) ** 2)")),
        Wrong(tanh("return dH * (1 - np.tanh(Z**2))"), "missing or misplaced"),
        Right(tanh("return dH / np.cosh(Z) ** 2")),
        Right(tanh("return 4 * sigmoid_backward(dH, 2 * Z)")),
        Right(tanh("import math", "return [d * [1 - math.tanh(v) ** 2 for v in z] for d, z in zip(dH, Z)]")),
        Wrong(tanh("return (1 - Z * Z) * dH"), "feed the pre-activation"),
        Wrong(tanh("return 1 - np.tanh(Z) ** 2"), "slope alone"),
        Wrong(tanh("return dH * np.tanh(Z)"), "value, not by its slope"),
        Wrong(tanh("return Z / np.cosh(dH) ** 2"), "exchanged"),
        Wrong(tanh("return dH * (1 - np.tanh(Z))"), "square"),
        Wrong(tanh("return dH * 1 - np.tanh(Z) ** 2"), ""),
    ],
    "numerical_gradient": [
        Wrong(differences(over="(2 / h)"), "multiply by h"),
        Wrong(
            numerical(
                "g = np.zeros_like(x, dtype=float)",
                "for i, s in enumerate(h * np.eye(x.size).reshape(x.size, *x.shape)):",
                "    g.ravel()[i] = (f(x + s) - f(x - s)) / (2 * h)",
                "return g",
            ),
            "",
        ),
        Right(differences()),
        Right(differences(start="x = x if x.dtype == float else x * 1.0")),
        Right(
            numerical(
                "steps = h * np.eye(x.size).reshape(x.size, *x.shape)",
                "return np.array([f(x + s) - f(x - s) for s in steps]).reshape(x.shape) * 0.5 / h",
            )
        ),
        Wrong(differences(low="old", over="h"), "one-sided"),
        Wrong(differences(over="h"), "wrong distance"),
        Wrong(differences(start="x, h = x * 1.0, 1e-6"), "ignore the argument h"),
        Wrong(differences(start="x = x.copy()"), "integer array"),
        Wrong(differences(start="x = np.asarray(x, float)", restore="x[i] += h"), "changes its arg"),
        Wrong(numerical("return np.ones(x.shape) * (f(x + h) - f(x - h)) / (2 * h)"), "every entry at once"),
        Wrong(differences(restore="pass"), ""),
    ],
    "gradient_error": [
        Wrong(error(NORMS, "return 0 if np.allclose(analytic, numeric) else gap / (a + n)"), ""),
        Wrong(error(NORMS, "return 0 if np.allclose([analytic, numeric], 0) else gap / (a + n)"), ""),
        Wrong(error(NORMS, "return 0 if analytic.sum() == numeric.sum() == 0 else gap / (a + n)"), ""),
        Wrong(
            error(NORMS, "size = np.linalg.norm(analytic + numeric)", "return gap / size if size else 0"),
            "norm of the sum",
        ),
        Right(
            error(
                "analytic, numeric = np.float32(analytic), np.float32(numeric)",
                NORMS,
                "return gap / max(a + n, 1e-12)",
            )
        ),
        Right(error(NORMS, "return gap / (a + n) if a + n > 0 else 0")),
        Right(error(NORMS, "return gap / max(a + n, 1e-12)")),
        Right(
            error(
                "import math",
                "a, n = analytic.ravel(), numeric.ravel()",
                "return math.dist(a, n) / (math.hypot(*a) + math.hypot(*n) or 1)",
            )
        ),
        Wrong(error(NORMS, "return gap"), "absolute"),
        Wrong(error(NORMS, "return gap / np.linalg.norm(analytic + numeric)"), "norm of the sum"),
        Wrong(error(NORMS, "return gap / (a + n)"), "0 by 0"),
        Wrong(error(NORMS, "return abs(a - n) / max(a + n, 1e-12)"), ""),
    ],
    "forward_trace": [
        Right(
            trace(
                "for W, b in layers:",
                "    Z = np.float32(X) @ np.float32(W.T) + np.float32(b)",
                "    yield X, Z",
                "    X = np.maximum(Z, 0)",
            )
        ),
        Wrong(trace("return [(X, X := X @ W.T + b) for W, b in layers]"), "leave out the ReLU"),
        Wrong(
            trace("for W, b in layers:", "    yield X @ W.T + b, X", "    X = np.maximum(X @ W.T + b, 0)"),
            "wrong order",
        ),
        Right(trace("for W, b in layers:", "    Z = X @ W.T + b", "    yield X, Z", "    X = Z * (Z > 0)")),
        Right(
            trace(
                "Z = np.einsum('ni,oi->no', X, layers[0][0]) + layers[0][1]",
                "return [[X, Z]] + (forward_trace(Z.clip(0), layers[1:]) if layers[1:] else [])",
            )
        ),
        Right(
            trace(
                "Hs = [X]",
                "for W, b in layers[:-1]:",
                "    Hs.append(np.array([np.maximum(W @ h + b, 0) for h in Hs[-1]]))",
                "return tuple((H, H @ W.T + b) for H, (W, b) in zip(Hs, layers))",
            )
        ),
        Wrong(
            trace("for W, b in layers:", "    Z = (X @ W.T + b).clip(0)", "    yield X, Z", "    X = Z"),
            "after the ReLU",
        ),
        Wrong(
            trace("for W, b in layers:", "    Z = X @ W.T + b", "    X = Z.clip(0)", "    yield X, Z"),
            "output as H",
        ),
        Wrong(trace("for W, b in layers:", "    X = X.clip(0)", "    yield X, (X := X @ W.T + b)"), ""),
    ],
    "mlp_backward": [
        Right(
            looped(
                "X, dZ, layers = np.float32(X), np.float32(dZ), [tuple(map(np.float32, p)) for p in layers]"
            )
        ),
        Right(looped()),
        Right(looped(mask="Zs[i - 1] >= 0", result="(list(pair) for pair in grads)")),
        Right(looped(mask="Hs[i] > 0", dW="np.einsum('no,ni->oi', dZ, X)")),
        Right(
            mlp(
                "def slope(i, j):",
                "    def loss(value):",
                "        moved = [list(layer) for layer in layers]",
                "        moved[i][j] = value",
                "        return np.sum(dZ * forward_trace(X, moved)[-1][1])",
                "    return numerical_gradient(loss, layers[i][j], 1e-6)",
                "return [(slope(i, 0), slope(i, 1)) for i in range(len(layers))]",
            )
        ),
        *(Wrong(looped(**slips), named) for slips, named in AFFINE_SLIPS),
        Wrong(looped(start="dZ = dZ * (Zs[-1] > 0)"), "mask to the logits"),
        Wrong(looped(result="grads[::-1]"), "last layer to the first"),
        Wrong(looped(mask="1"), "units that were off"),
        Wrong(looped(mask="Hs[i] >= 0"), "units that were off"),
        Wrong(looped(mask="dH > 0"), "mask from the upstream"),
        Wrong(looped(into="Zs[i - 1] if i else Hs[0]"), "before the ReLU"),
        Wrong(looped(bias="0"), "leaves out the biases"),
        Wrong(two_layers("layers"), "one hidden layer only"),
        Wrong(two_layers("layers[0], layers[1]"), "one hidden layer only"),
        Wrong(two_layers("layers[0], layers[-1]"), "one hidden layer only"),
        Wrong(looped(start="last_hidden = Zs[-2]"), "at least one hidden layer"),
        Wrong(looped(start="layers.reverse(); layers = layers[::-1]"), "changes its arg"),
        Wrong(looped(mask="Zs[0] > 0"), ""),
        Wrong(mlp("return layers"), ""),
        Wrong(looped(start="dZ = np.clip(dZ, -10, 10)"), ""),
        Wrong(looped(mask="(Zs[i - 1] > 0) | (layers[i - 1] is layers[-1])"), ""),
    ],
    "bias_gradient_sum": [Right('bias_gradient_sum = "b"'), Wrong('bias_gradient_sum = "A"', "factor 1/n")],
    "difference_step": [Right('difference_step = " d "'), Wrong('difference_step = "B"', "too few digits")],
    "difference_calls": [
        Right('difference_calls = "159,020"'),
        Wrong("difference_calls = 79510", "two values"),
    ],
    "stored_for_backward": [
        Right('stored_for_backward = ["c", "a"]'),
        Wrong('stored_for_backward = "A, B, C"', "adds a constant"),
    ],
    "vanishing_facts": [
        Right('vanishing_facts = "edb"'),
        Wrong('vanishing_facts = "A, B, D"', "may be small"),
    ],
    "backward_property": [
        Right(own_test()),
        Right(own_test("np.testing.assert_allclose(A, B, atol=1e-9, strict=True) is None")),
        Right("""
        @given(n=sizes, inputs=sizes, outputs=sizes, seed=seeds)
        def backward_property(affine_backward, n, inputs, outputs, seed):
            rng = np.random.default_rng(seed)
            X, U = rng.normal(size=(2, n, inputs))
            W, V = rng.normal(size=(2, outputs, inputs))
            c, dZ = rng.normal(size=outputs), rng.normal(size=(n, outputs))
            dX, dW, db = affine_backward(dZ=dZ, X=X, W=W)
            assert db.shape == c.shape
            assert np.isclose(np.sum(dZ * (U @ W.T + X @ V.T + c)), np.sum(dX * U) + np.sum(dW * V) + db @ c)
        """),
        Wrong(own_test("np.allclose(A, B)"), "db's shape", loses=0.5),
        Wrong(own_test(dZ="np.ones((n, outputs))"), "dZ is negative", loses=1),
        Wrong(own_test(parts="1:"), "W is square", loses=0.5),
        Wrong(own_test("A.shape == B.shape and np.allclose(A, B, rtol=0.05)"), "size of dW", loses=0.5),
        Wrong(own_test("np.array_equal(A, B)"), "rejects a right", loses=3),
        Wrong(own_test("True"), "planted bug", loses=3),
        Wrong(own_test("False"), "rejects a right", loses=3),
    ],
    "sigmoid_chain_limit": [
        Right('sigmoid_chain_limit = "1/32"'),
        Right("sigmoid_chain_limit = 0.031"),
        Wrong("sigmoid_chain_limit = 0.001", "slopes alone"),
    ],
}
