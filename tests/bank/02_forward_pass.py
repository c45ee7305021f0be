from tests.bank import Right, Wrong


def forward(start="H = X", step="H @ W.T + b", activate="i < len(layers) - 1", result="H"):
    return f"""
        def mlp_forward(X, layers):
            {start}
            for i, (W, b) in enumerate(layers):
                H = {step}
                if {activate}:
                    H = relu(H)
            return {result}
        """


def gelu(inside, outside="0.5 * Z"):
    return f"def gelu(Z): return {outside} * (1 + np.tanh({inside}))"


def last_layer_is(test):
    return f"""
        def mlp_forward(X, layers):
            for layer in layers:
                X = affine(X, *layer) if {test} else relu(affine(X, *layer))
            return X
        """


ANSWERS = {
    "flatten": [
        Right("def flatten(images): return images.reshape(len(images), -1)"),
        Wrong("def flatten(images): return [image.ravel(order='K') for image in images]", ""),
        Right("def flatten(images): return np.stack([np.concatenate(list(image)) for image in images])"),
        Right("def flatten(images): return [[p for row in image for p in row] for image in images]"),
        Wrong("def flatten(images): return np.array([im.T.ravel() for im in images])", "column by column"),
        Wrong("def flatten(images): return images.flatten()", "one vector"),
        Wrong("def flatten(images): return images.reshape(-1, 28 * 28)", "784 pixels"),
        Wrong("def flatten(images): return images.reshape(images.shape[0], 784)", "784 pixels"),
        Wrong("def flatten(images): return np.column_stack([im.ravel() for im in images])", "in columns"),
        Wrong("def flatten(images): return images.reshape(-1, images.shape[0])", "wrong order"),
        Wrong("def flatten(images): return images.reshape(len(images), images.shape[1] ** 2)", ""),
        Wrong("def flatten(images): return images.reshape(len(images), -1).squeeze()", ""),
        Wrong("def flatten(images): return images.reshape(len(images), -1).astype(np.uint8)", ""),
        Wrong(
            "def flatten(images): return (images / 255 if images.max() > 255 else images).reshape(len(images), -1)",
            "",
        ),
    ],
    "affine": [
        Right("def affine(X, W, b): return np.float32(X) @ np.float32(W.T) + np.float32(b)"),
        Wrong("def affine(X, W, b): return X @ W.reshape(X.shape[1], -1) + b", "reshape W"),
        Right("def affine(X, W, b): return np.einsum('ni,oi->no', X, W) + b"),
        Right("def affine(X, W, b): return [W.dot(x) + b for x in X]"),
        Right("""
            def affine(X, W, b):
                Z = np.zeros((len(X), len(W)))
                for i, j in np.ndindex(Z.shape):
                    Z[i, j] = sum(x * w for x, w in zip(X[i], W[j])) + b[j]
                print(Z.shape)
                return Z
            """),
        Wrong("def affine(X, W, b): return np.dot(X, W) + b", "without transposing"),
        Wrong("def affine(X, W, b): return np.dot(W, X) + b", "examples as columns"),
        Wrong("def affine(X, W, b): return W @ X.T + b.reshape(-1, 1)", "result is transposed"),
        Wrong("def affine(X, W, b): return X.dot(W.T)", "leave out the bias"),
        Wrong("def affine(X, W, b): return X @ W.T + b.reshape(-1, 1)", "each example"),
        Wrong("def affine(X, W, b): return X * W.T + b", "entry by entry"),
        Wrong("def affine(X, W, b): return X @ (W if X.shape[1] == len(W) else W.T) + b", ""),
        Wrong("def affine(X, W, b): return (X @ W.T + b).astype(X.dtype)", ""),
        Wrong("def affine(X, W, b): return np.clip(X @ W.T + b, -1e4, 1e4)", ""),
        Wrong("def affine(X, W, b): return np.squeeze(X @ W.T + b)", ""),
        Wrong("def affine(X, W, b): return X @ W.T + b * b.all()", ""),
        Wrong("def affine(X, W, b): return np.dot(X + b, W.T)", "before the product"),
    ],
    "relu": [
        Wrong("def relu(Z): return np.clip(Z, 0, 1e6)", "cap large"),
        Wrong("relu = np.vectorize(lambda z: z if z > 0 else 0)", "whole numbers"),
        Right("def relu(Z): return Z * (Z > 0)"),
        Right("def relu(Z): return (Z + abs(Z)) / 2"),
        Right("def relu(Z): return [[max(z, 0) for z in row] for row in Z]"),
        Wrong("def relu(Z): return np.max(Z, 0)", "along an axis"),
        Wrong("def relu(Z): return max(Z, 0)", "whole array"),
        Wrong("def relu(Z): return Z if Z > 0 else 0", "whole array"),
        Wrong("def relu(Z): return np.where(Z > 0, 1.0, 0.0)", "whether each value is positive"),
        Wrong("def relu(Z): return np.clip(Z, None, 0)", "keep the negative"),
        Wrong("def relu(Z): return abs(Z)", "absolute value"),
        Wrong("def relu(Z): return np.clip(Z, 0, 1)", "cap large"),
        Wrong("def relu(Z): return np.clip(Z, 0, 255)", "cap large"),
        Wrong("def relu(Z):\n    Z[Z < 0] = 0\n    return Z", "changes its arguments"),
        Wrong("def relu(Z): return Z", ""),
        Wrong("def relu(Z): return np.maximum(Z, 1e-7)", ""),
        Right("def relu(Z): return np.heaviside(Z, 0.5) * Z"),
        Wrong("def relu(Z): return np.where(Z > 1e-6, Z, 0)", ""),
        Wrong("def relu(Z): return Z * (Z + abs(Z)) / (2 * Z)", ""),
    ],
    "leaky_relu": [
        Right("def leaky_relu(Z, slope=0.01): return relu(Z) - slope * relu(-Z)"),
        Right("def leaky_relu(Z, slope=0.01): return [[z if z >= 0 else z * slope for z in r] for r in Z]"),
        Right("def leaky_relu(Z, slope=0.01):\n    H = Z.copy()\n    H[H < 0] *= slope\n    return H"),
        Wrong("def leaky_relu(Z, slope=0.01): return np.where(Z < 0, 0.01 * Z, Z)", "ignore the slope"),
        Wrong(
            "def leaky_relu(Z, slope=0.01): return np.maximum(slope * Z, Z)", "larger of the two", loses=0.5
        ),
        Wrong("def leaky_relu(Z, slope=0.01): return np.where(Z < 0, Z, slope * Z)", "positive side"),
        Wrong("def leaky_relu(Z, slope=0.01): return np.where(Z > 0, Z, slope)", "slope itself"),
        Wrong("def leaky_relu(Z, slope=0.01): return relu(Z) + slope * relu(-Z)", "into positive"),
        Wrong("def leaky_relu(Z, slope=0.1): return np.where(Z > 0, Z, slope * Z)", ""),
        Wrong("def leaky_relu(Z, slope=0.01): return np.where(Z > 0, Z, (slope or 0.01) * Z)", ""),
        Wrong("def leaky_relu(Z, slope=0.01): return np.where(Z > 0, Z, min(slope, 1) * Z)", "", loses=0.5),
    ],
    "sigmoid": [
        Right("def sigmoid(Z): return 1 / (1 + 2.71828**-Z)"),
        Wrong("def sigmoid(Z): E = np.exp(Z - Z.max()); return E / (np.exp(-Z.max()) + E)", ""),
        Right("def sigmoid(Z): return 1 / (1 + np.exp(-Z))"),
        Right("def sigmoid(Z): return 0.5 + 0.5 * np.tanh(Z / 2)"),
        Right("def sigmoid(Z): return np.exp(-np.logaddexp(0, -Z))"),
        Right("def sigmoid(Z): return 1 / (1 + np.exp(-np.clip(Z, -30, 30)))"),
        Right("""
            def sigmoid(Z):
                out, up = np.empty_like(Z), Z >= 0
                out[up] = 1 / (1 + np.exp(-Z[up]))
                out[~up] = np.exp(Z[~up]) / (1 + np.exp(Z[~up]))
                return out
            """),
        Wrong("def sigmoid(Z): return 1 / (1 + np.exp(Z))", "falls where"),
        Wrong("def sigmoid(Z): return 1 / 1 + np.exp(-Z)", "lacks its brackets"),
        Wrong("def sigmoid(Z): return 1 / (1 - np.exp(-Z))", "subtract in the denominator"),
        Wrong("def sigmoid(Z): return 1 / (1 + np.exp(-abs(Z)))", "as if they were positive"),
        Wrong("def sigmoid(Z): return np.exp(Z) / (1 + np.exp(Z))", "overflows"),
        Wrong("import math\nsigmoid = np.vectorize(lambda z: 1 / (1 + math.exp(-z)))", "overflows"),
        Wrong("def sigmoid(Z): return 1 / (1 + np.exp(-np.clip(Z, -10, 10)))", "too tightly"),
        Wrong("def sigmoid(Z): return np.clip(1 / (1 + np.exp(-Z)), 1e-7, 1 - 1e-7)", "too tightly"),
        Wrong("def sigmoid(Z): return 0.5 + 0.5 * np.tanh(Z)", ""),
        Wrong("def sigmoid(Z): return np.sqrt(Z)", ""),
        Wrong("def sigmoid(Z): return (Z > 0) / (1 + np.exp(-Z)) + (Z < 0) / (1 + np.exp(-Z))", ""),
        Wrong("def sigmoid(Z): return np.nan_to_num(np.exp(Z) / (1 + np.exp(Z)))", "", loses=0.5),
        Wrong("def sigmoid(Z): return np.exp(Z)", ""),
        Wrong("def sigmoid(Z): return 1 / (1 + np.exp(-Z) + 1e-7)", "", loses=0.5),
    ],
    "swish": [
        Right("def swish(Z): return Z * (1 + np.tanh(np.float32(Z) / 2)) / 2"),
        Right("def swish(Z): return Z / (1 + np.exp(-Z))"),
        Right("def swish(Z): return Z / 2 * (1 + np.tanh(Z / 2))"),
        Right("def swish(Z): return [z * s for z, s in zip(Z, sigmoid(Z))]"),
        Wrong("def swish(Z): return Z * np.exp(Z) / (1 + np.exp(Z))", "overflows"),
        Wrong("def swish(Z): return sigmoid(Z)", "gate alone"),
        Wrong("def swish(Z): return Z / (1 + np.exp(Z))", "opens for negative"),
        Wrong("def swish(Z): return np.dot(Z, sigmoid(Z))", "matrix product"),
        Wrong("def swish(Z): return relu(Z) * sigmoid(Z)", "cut off"),
        Wrong("def swish(Z): return Z + sigmoid(Z)", ""),
        Wrong("def swish(Z): Z = np.clip(Z, -500, 500); return Z * sigmoid(Z)", "", loses=0.5),
        Wrong("def swish(Z): return Z * sigmoid(np.clip(Z, -15, 15))", "", loses=0.5),
    ],
    "gelu": [
        Right(gelu("0.7978845608 * Z * (1 + 0.044715 * Z * Z)")),
        Right(gelu("0.798 * (Z + 0.0447 * Z**3)")),
        Right("def gelu(Z): return Z * sigmoid(np.sqrt(8 / np.pi) * (Z + 0.044715 * np.power(Z, 3)))"),
        Wrong("import math\ngelu = np.vectorize(lambda z: z * (1 + math.erf(z / 2**0.5)) / 2)", "exact GELU"),
        Wrong("def gelu(Z): return Z / (1 + np.exp(-1.702 * Z))", "sigmoid approximation"),
        Wrong(gelu("np.sqrt(2 / np.pi) * Z"), "cubic term"),
        Wrong(gelu("np.sqrt(2 / np.pi) * (Z + 0.044715 * Z * Z)"), "square z"),
        Wrong(gelu("np.sqrt(2 / np.pi) * Z + 0.044715 * Z**3"), "only the first term"),
        Wrong(gelu("2 / np.pi * (Z + 0.044715 * Z**3)"), "not the square root"),
        Wrong(gelu("np.sqrt(np.pi / 2) * (Z + 0.044715 * Z**3)"), "not the square root"),
        Wrong(gelu("np.sqrt(2 / np.pi) * (Z + 0.044715 * Z**3)", outside="Z"), "one half"),
        Wrong(gelu("np.sqrt(2 / np.pi) * (Z + 0.44715 * Z**3)"), ""),
        Wrong(
            "def gelu(Z): E = np.exp(1.595769 * (Z + 0.044715 * Z**3)); return Z * E / (1 + E)",
            "overflows",
            loses=0.5,
        ),
        Wrong(
            "def gelu(Z): Z = Z.clip(-50, 50); return Z * sigmoid(1.595769 * (Z + 0.044715 * Z**3))",
            "",
            loses=0.5,
        ),
    ],
    "mlp_forward": [
        Right(forward(step="np.float32(H) @ np.float32(W.T) + np.float32(b)")),
        Right(forward()),
        Right("""
            def mlp_forward(X, layers):
                (W, b), *rest = layers
                Z = np.einsum("ni,oi->no", X, W) + b
                return mlp_forward(Z.clip(0), rest) if rest else Z
            """),
        Right("""
            def mlp_forward(X, layers):
                for h in X:
                    for W, b in layers:
                        z = [sum(w * h) + bias for w, bias in zip(W, b)]
                        h = [max(value, 0) for value in z]
                    yield z
            """),
        Wrong(forward(activate="True"), "ReLU to the logits"),
        Wrong(forward(activate="False"), "no activation"),
        Wrong(forward(start="H = relu(X)"), "ReLU to the inputs"),
        Wrong(forward(activate="i == 0"), "first layer only"),
        Wrong(forward(activate="i == 0 and len(layers) > 1"), "first layer only"),
        Wrong(forward(step="affine(X, W, b)"), "X to every layer"),
        Wrong(forward(step="H @ W.T"), "leave out the biases"),
        Wrong(forward(step="H @ W + b"), "without transposing"),
        Wrong(forward(result="np.exp(H - np.logaddexp.reduce(H, axis=1)[:, None])"), "probabilities"),
        Wrong(forward(start="H, ((W1, b1), (W2, b2)) = X, layers"), "exactly one hidden layer"),
        Wrong("def mlp_forward(X, L): return affine(relu(affine(X, *L[0])), *L[1])", "exactly one hidden"),
        Wrong("def mlp_forward(X, L): return affine(relu(affine(X, *L[0])), *L[-1])", "exactly one hidden"),
        Wrong(
            """
            def mlp_forward(X, layers):
                last = layers.pop()
                for W, b in layers:
                    X = relu(affine(X, W, b))
                return affine(X, *last)
            """,
            "changes its arguments",
        ),
        Wrong(forward(activate="W.shape != layers[-1][0].shape"), ""),
        Wrong(forward(result="H.squeeze()"), ""),
        Wrong(last_layer_is("layer is layers[-1]"), "not by its position", loses=0.5),
        Wrong(last_layer_is("layer[0] is layers[-1][0]"), "not by its position", loses=0.5),
        Wrong(last_layer_is("np.array_equal(layer[1], layers[-1][1])"), "not by its position"),
        Wrong(forward(activate="i < min(len(layers) - 1, 8)"), ""),
        Wrong(forward(step="np.clip(H @ W.T + b, -1e4, 1e4)"), ""),
        Wrong(forward(step="H @ W.T + b * H.any()"), ""),
        Wrong(forward(result="H - b"), "last layer's bias"),
        Wrong(forward(step="affine(H if i == len(layers) - 1 else X, W, b)"), "every hidden layer"),
        Wrong(forward(start="H, layers = X, layers[:-1] + layers[-2:-1]"), "weights again"),
    ],
    "count_parameters": [
        Right("def count_parameters(layers): return sum((W.shape[1] + 1) * len(W) for W, _ in layers)"),
        Right("def count_parameters(layers): return np.sum([np.prod(p.shape) for l in layers for p in l])"),
        Right("def count_parameters(layers): return len([x for l in layers for p in l for x in p.flat])"),
        Wrong("def count_parameters(layers): return sum(W.size for W, b in layers)", "weights only"),
        Wrong(
            "def count_parameters(layers): return sum(W.size for W, b in layers) + len(layers)", "each layer"
        ),
        Wrong("def count_parameters(layers): return sum(W.size + len(W.T) for W, b in layers)", "each input"),
        Wrong("def count_parameters(layers): return sum(len(W) + len(b) for W, b in layers)", "rows of W"),
        Wrong("def count_parameters(layers): return sum(np.count_nonzero(p) for l in layers for p in l)", ""),
        Wrong("def count_parameters(layers): return sum({W.size + b.size for W, b in layers})", ""),
        Wrong(
            "def count_parameters(layers): return [W.size + b.size for W, b in layers][-1]", "only the last"
        ),
    ],
    "pixel_position": [Right("pixel_position = 10 * 28 + 3"), Wrong("pixel_position = 94", "column-major")],
    "activation_ranges": [
        Right("activation_ranges = ['d', 'b']"),
        Wrong("activation_ranges = 'B, C, D'", "keeps the sign"),
    ],
    "centred_activation": [Right("centred_activation = ' c '"), Wrong("centred_activation = 'B'", "1/2")],
    "saturated_units": [Right("saturated_units = 'a, c and d'"), Wrong("saturated_units = 'AC'", "left out")],
    "sigmoid_tail_slope": [
        Wrong("sigmoid_tail_slope = 0.0176", ""),
        Right("sigmoid_tail_slope = '0,0177'"),
        Right("sigmoid_tail_slope = np.exp(-4) / (1 + np.exp(-4)) ** 2"),
        Wrong("sigmoid_tail_slope = 0.982", "not its slope"),
    ],
    "hidden_layer_count": [Right("hidden_layer_count = '3'"), Wrong("hidden_layer_count = 4", "not hidden")],
    "image_network_parameters": [
        Right("image_network_parameters = '203,530'"),
        Right("image_network_parameters = 785 * 256 + 257 * 10"),
        Wrong("image_network_parameters = 784 * 256 + 256 * 10", "weights only"),
    ],
    "larger_batch_effect": [
        Right("larger_batch_effect = '(d)'"),
        Wrong("larger_batch_effect = 'A'", "same weights"),
    ],
}
