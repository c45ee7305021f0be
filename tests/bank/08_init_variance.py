from tests.bank import Right, Wrong

VARIANCES = {"lecun": "1 / fan_in", "xavier": "2 / (fan_in + fan_out)", "he": "2 / fan_in"}
NAMES = {"lecun": "LeCun", "xavier": "Xavier", "he": "He"}


def initialiser_answers(rule):
    def source(*lines, variance=VARIANCES[rule]):
        head = [f"def {rule}_normal(fan_in, fan_out, rng):", f"v, shape = {variance}, (fan_out, fan_in)"]
        return "\n    ".join([*head, *lines])

    usual = "return rng.normal(0, np.sqrt(v), shape)"
    answers = [
        Right(source(usual)),
        Right(source("print(v)", "return rng.standard_normal((fan_in, fan_out)).T * v**0.5")),
        Right(source("return [[rng.normal() * v**0.5 for _ in range(fan_in)] for _ in range(fan_out)]")),
        Right(source("return rng.standard_normal(shape, dtype=np.float32) * np.float32(v**0.5)")),
        Right(source("return rng.spawn(1)[0].normal(scale=v**0.5, size=fan_in * fan_out).reshape(shape)")),
        Right(
            source(
                "radius = np.sqrt(-2 * v * np.log(1 - rng.random(shape)))",
                "return radius * np.cos(2 * np.pi * rng.random(shape))",
            )
        ),
        Wrong(source("return rng.normal(0, v, shape)"), "variance as the standard deviation"),
        Wrong(source("return rng.standard_normal(shape)"), "do not scale"),
        Wrong(source("return rng.normal(0, v**0.5, (fan_in, fan_out))"), "transposed"),
        Wrong(source("return rng.random(shape) * v**0.5"), "uniformly from [0, 1)"),
        Wrong(source("return rng.random(shape)"), "uniformly from [0, 1)"),
        Wrong(source("return rng.uniform(-1, 1, shape) * (3 * v) ** 0.5"), "uniform distribution, not"),
        Wrong(source("return rng.normal(v**0.5, size=shape)"), "become the mean"),
        Wrong(source("return np.random.randn(*shape) * v**0.5"), "ignore the generator"),
        Wrong(source("return np.random.default_rng().normal(0, v**0.5, shape)"), "ignore the generator"),
        Wrong(source("return np.random.default_rng(0).normal(0, v**0.5, shape)"), "same result on every"),
        Wrong(
            "drawn = {}\n"
            + source(
                "if shape not in drawn: drawn[shape] = rng.normal(0, v**0.5, shape)", "return drawn[shape]"
            ),
            "keeps state",
        ),
        Wrong(source("return rng.normal(0, 1.05 * v**0.5, shape)"), ""),
        Wrong(source("return rng.normal(0, 0.95 * v**0.5, shape)"), ""),
        Wrong(source("return rng.choice([-1, 1], shape) * v**0.5"), ""),
        Wrong(source("return np.clip(rng.normal(size=shape), -2, 2) * v**0.5 / 0.9594"), ""),
        Wrong(source("return np.tile(rng.normal(0, v**0.5, fan_in), (fan_out, 1))"), ""),
        Wrong(source("return rng.normal(0, 0.01, shape)"), ""),
        Wrong(source("return np.zeros(shape)"), ""),
        Wrong(source(usual, variance=VARIANCES[rule].replace("fan_in", "(fan_in + 1)")), ""),
        Wrong(source("return np.clip(rng.normal(size=shape), -3, 3) * v**0.5"), ""),
        Wrong(source("W = rng.normal(size=shape)", "return W * np.sqrt(v / np.mean(W**2))"), ""),
        Wrong(source("return rng.normal(0, round(v**0.5, 2), shape)"), ""),
    ]
    for other in sorted(VARIANCES.keys() - {rule}):
        answers.append(Wrong(source(usual, variance=VARIANCES[other]), f"This is {NAMES[other]}'s"))
    if rule == "xavier":
        return answers + [
            Wrong(source(usual, variance="1 / (fan_in + fan_out)"), "half of Xavier's"),
            Wrong(source(usual, variance="6 / (fan_in + fan_out)"), "limit of Xavier's uniform"),
            Wrong(source(usual, variance="2 / max(fan_in, fan_out)"), ""),
            Wrong(source(usual, variance="2 / fan_in + fan_out"), ""),
        ]
    return answers + [
        Wrong(source(usual, variance=VARIANCES[rule].replace("fan_in", "fan_out")), "swapped"),
        Wrong(source(usual, variance=VARIANCES[rule].replace("fan_in", "(fan_in + 1)")), ""),
    ]


def moment(expression):
    return f"def second_moment(A):\n    return {expression}"


def forward(first="m", fan="widths[i]", carried="q / 2", start="[]"):
    return f"""
    def predict_forward_moments(widths, variances, m):
        out, m = {start}, {first}
        for i in range(len(variances)):
            q = {fan} * variances[i] * m
            out.append(q)
            m = {carried}
        return out
    """


def backward(factor="widths[i + 1] * variances[i] / 2", result="g"):
    return f"""
    def predict_backward_moments(widths, variances, output_moment):
        g = [output_moment]
        for i in range(len(variances) - 1, 0, -1):
            g.insert(0, g[0] * {factor})
        return {result}
    """


def measured(first="X", record="(Z * Z).mean()", carried="np.where(Z > 0, Z, 0)"):
    return f"""
    def measure_forward_moments(X, weights):
        H = {first}
        for W in weights:
            Z = np.einsum("ni,oi->no", H, W)
            yield {record}
            H = {carried}
    """


def gradients(last="dZ", mask="Zs[i - 1] > 0", result="out[::-1]"):
    return f"""
    def measure_backward_moments(X, weights, dZ):
        Zs = []
        for W in weights:
            Zs.append(X @ W.T)
            X = Zs[-1].clip(0)
        dZ = {last}
        out = [np.mean(dZ**2)]
        for i in range(len(weights) - 1, 0, -1):
            dH = dZ @ weights[i]
            dZ = dH * ({mask})
            out.append(np.mean(dZ**2))
        return {result}
    """


def step(n="len(y)", outgoing="v", slope="1 - H * H", result="W - lr * dW, v - lr * dv"):
    return f"""
    def two_layer_step(X, y, W, v, lr):
        H = np.tanh(X @ W.T)
        r = (H @ v - y) / {n}
        dv = r @ H
        dW = np.einsum("i,j,ij,im->jm", r, {outgoing}, {slope}, X)
        return {result}
    """


def typed(name, right, *wrong):
    return [Right(f"{name} = {value}") for value in right] + [Wrong(f"{name} = {v}", n) for v, n in wrong]


ANSWERS = {
    **{f"{rule}_normal": initialiser_answers(rule) for rule in VARIANCES},
    "second_moment": [
        Right(moment("np.var(A) + np.mean(A) ** 2")),
        Right(moment("sum(float(a) ** 2 for a in A.flat) / A.size")),
        Right(moment("np.vdot(A, A) / A.size")),
        Wrong(moment("np.var(A)"), "the variance"),
        Wrong(moment("np.mean(A) ** 2"), "square the mean"),
        Wrong(moment("(A * A).sum()"), "add up"),
        Wrong(moment("(A * A).sum() / len(A)"), "number of rows"),
        Wrong(moment("np.mean(A * A) ** 0.5"), ""),
    ],
    "predict_forward_moments": [
        Right(forward()),
        Right("""
        def predict_forward_moments(widths, variances, input_moment):
            return 2 * input_moment * np.cumprod(np.array(widths[:-1]) * variances / 2)
        """),
        Right("""
        def predict_forward_moments(widths, variances, m):
            if not variances:
                return ()
            q = widths[0] * variances[0] * m
            return (q, *predict_forward_moments(widths[1:], variances[1:], q / 2))
        """),
        Wrong(forward(carried="q"), "effect of the ReLUs"),
        Wrong(forward(first="m / 2"), "first layer too"),
        Wrong(forward(fan="widths[i + 1]"), "fan-out"),
        Wrong(forward(start="[m]"), "begins with the input"),
        Wrong(forward(first="1"), ""),
        Wrong(forward(carried="round(q / 2, 6)"), ""),
    ],
    "predict_backward_moments": [
        Right(backward()),
        Wrong(backward(result="np.array(g).astype(type(output_moment))"), ""),
        Right("""
        def predict_backward_moments(widths, variances, output_moment):
            factors = np.array(widths[1:]) * variances / 2
            return np.array([output_moment * factors[i + 1 :].prod() for i in range(len(factors))])
        """),
        Right("""
        def predict_backward_moments(widths, variances, g):
            if len(variances) == 1:
                return [g]
            below = g * widths[-1] * variances[-1] / 2
            return predict_backward_moments(widths[:-1], variances[:-1], below) + [g]
        """),
        Wrong(backward(result="reversed(g)"), "last layer to the first"),
        Wrong(backward("widths[i + 1] * variances[i]"), "effect of the ReLUs"),
        Wrong(backward("widths[i] * variances[i] / 2"), "fan-in"),
        Wrong(backward("widths[i] * variances[i - 1] / 2"), "layer below"),
        Wrong(backward("variances[i] / 2"), ""),
        Wrong(backward(result="np.round(g, 6)"), ""),
    ],
    "measure_forward_moments": [
        Right(measured()),
        Right(measured(record="print(Z) or second_moment(Z)", carried="(Z + abs(Z)) / 2")),
        Right("""
        def measure_forward_moments(X, weights):
            totals = np.zeros(len(weights))
            for h in X:
                for i, W in enumerate(weights):
                    z = [sum(w * a for w, a in zip(row, h)) for row in W]
                    totals[i] += sum(a * a for a in z) / len(z)
                    h = [max(a, 0) for a in z]
            return totals / len(X)
        """),
        Wrong(measured(record="second_moment(Z.clip(0))"), "after the ReLU"),
        Wrong(measured(carried="Z"), "effect of the ReLUs"),
        Wrong(measured(first="X.clip(0)"), "ReLU to the input"),
        Wrong(measured(record="np.var(Z)"), "the variance"),
        Wrong(measured(carried="np.tanh(Z)"), ""),
        Wrong(measured(carried="Z.clip(0, 1000)"), ""),
        Wrong(measured(record="round(second_moment(Z), 6)"), ""),
        Right(measured(first="np.float32(X)", carried="np.float32(Z.clip(0))")),
    ],
    "measure_backward_moments": [
        Right(gradients()),
        Right(gradients(mask="Zs[i - 1] >= 0", result="np.flip(out)")),
        Right("""
        def measure_backward_moments(X, weights, dZ):
            def gradients(Z, above):
                if not above:
                    return [dZ]
                later = gradients(np.maximum(Z, 0) @ above[0].T, above[1:])
                return [np.heaviside(Z, 0.5) * (later[0] @ above[0]), *later]

            return map(second_moment, gradients(X @ weights[0].T, weights[1:]))
        """),
        Wrong(gradients(result="out"), "last layer to the first"),
        Wrong(gradients(mask="1"), "effect of the ReLUs"),
        Wrong(gradients(mask="dH > 0"), "mask from the gradient"),
        Wrong(gradients(last="dZ * (Zs[-1] > 0)"), "ReLU to the last layer"),
        Wrong(gradients(mask="Zs[i - 1] < 0"), ""),
        Wrong(gradients(mask="Zs[i - 1] > 1e-6"), ""),
        Wrong(gradients(result="np.round(out[::-1], 6)"), ""),
    ],
    "two_layer_step": [
        Right(step()),
        Right(
            step(slope="1 - np.float32(H) ** 2", result="np.float32(W) - lr * dW, v - lr * np.float32(dv)")
        ),
        Right(step(slope="np.cosh(X @ W.T) ** -2", result="[W - lr * dW, list(v - lr * dv)]")),
        Right("""
        def two_layer_step(X, y, W, v, lr):
            new_W, new_v = W.copy(), v.copy()
            for x, target in zip(X, y):
                h = np.tanh(W @ x)
                r = (h @ v - target) / len(X)
                for j in range(len(v)):
                    new_v[j] -= lr * r * h[j]
                    new_W[j] -= lr * r * v[j] * (1 - h[j] ** 2) * x
            return new_W, new_v
        """),
        Wrong(step(n="1"), "sum over the batch"),
        Wrong(step(result="W + lr * dW, v + lr * dv"), "uphill"),
        Wrong(step(outgoing="v - lr * dv"), "new v"),
        Wrong(step(result="np.subtract(W, lr * dW, out=W), v - lr * dv"), "changes its arguments"),
        Wrong(step(slope="1 - H"), ""),
    ],
    "deep_weight_scale": typed(
        "deep_weight_scale",
        ["0.125", '"1/8"', "0.1225", "0.1275"],
        ("2 / 128", "as the variance"),
        ("128**-0.5", "without ReLUs"),
        ("0.122", "fades"),
        ("0.128", "explodes"),
        ("-0.125", "positive"),
    ),
    "relu_halves_what": typed("relu_halves_what", ['" c "'], ('"B"', "positive mean")),
    "xavier_relu_shrinkage": typed("xavier_relu_shrinkage", ["2**8", '"256"'], ("512", "Count the steps")),
    "pytorch_default_ratio": typed("pytorch_default_ratio", ["0.167", '"1/6"'], ("0.333", "LeCun")),
    "he_gradient_in_funnel": typed("he_gradient_in_funnel", ['"(a)"'], ('"C"', "forward moment")),
    "symmetry_breakers": typed("symmetry_breakers", ['["d", "b"]'], ('"B, C, D"', "same minibatch")),
}
