from tests.bank import Right, Wrong


def typed(name, right, wrong):
    return [Right(f"{name} = {value!r}") for value in right] + [
        Wrong(f"{name} = {value!r}", named) for value, named in wrong
    ]


def function(signature, *lines):
    return "\n    ".join([f"def {signature}:", *lines])


def stack(*lines):
    return function("linear_stack(X, layers)", *lines)


def collapse(*lines):
    return function("collapse(layers)", *lines)


def merging(step, start="W, b = layers[0]", rest="layers[1:]", result="W, b"):
    return collapse(start, f"for V, c in {rest}:", f"    {step}", f"return {result}")


def rank(result):
    return function("rank_limit(layers)", f"return {result}")


def bent(layers, x):
    return f"bent_layers = {layers}\nbent_x = {x}"


def kinked(layers, u, v):
    return f"kinked_layers = {layers}\nkinked_u = {u}\nkinked_v = {v}"


START, OPENED, END = ("y", "start"), ("W2 (W1 x + b1) + b2", "definition"), ("W' x + b'", "definition")
RIGHT_STEP = "W, b = V @ W, V @ b + c"
PLAIN = "[([[1]], [0]), ([[1]], [0])]"
CANCELLING = "[([[1], [-1]], [0, 0]), ([[1, -1]], [0])]"

ANSWERS = {
    "collapse_proof": typed(
        "collapse_proof",
        [
            [START, OPENED, ("W2 W1 x + W2 b1 + b2", "distribute"), END],
            [("y = W2 h + b2", "start"), OPENED, ("W2 W1 x + W2 b1 + b2", "distribute"), END],
            [
                ("W′x + b′", "start"),
                ("(W₂W₁)x + (W₂b₁ + b₂)", "Definition"),
                ("W₂(W₁x) + W₂b₁ + b₂", "associativity"),
                ("W₂[W₁x + b₁] + b₂", "factor"),
                ("W₂h + b₂", "definition of h"),
                ("y", "definition of y"),
            ],
            [
                ("y = W2 @ h + b2", "def"),
                ("= b2 + W2 @ h", "commutativity of addition"),
                ("= b2 + W2 @ (b1 + W1 @ x)", "substitute"),
                ("= b2 + W2 @ b1 + W2 @ (W1 @ x)", "distributive law"),
                ("= b' + W2 @ (W1 @ x)", "substitute"),
                ("= b' + (W2 @ W1) @ x", "associate"),
                ("= b' + W' @ x", "substitute"),
            ],
        ],
        [
            ([START, END], "smaller steps"),
            ([START, OPENED, ("W' x + b'", "distribute")], "smaller steps"),
            ([START, OPENED, ("W1 W2 x + W2 b1 + b2", "distribute"), END], "do not commute"),
            ([START, OPENED, ("W2 W1 x + b1 + b2", "distribute"), END], "does not follow"),
            ([START, OPENED, ("W2 W1 x + W2 b1 + b2", "associate"), END], "not the rule"),
            ([START, OPENED, ("W2 (W1 x) + W2 b1 + b2", "distribute"), END], "a step of its own"),
            ([START, OPENED], "unfinished"),
        ],
    ),
    "shortcut_proof": typed(
        "shortcut_proof",
        [
            [
                START,
                ("W2 (W1 x + b1) + S x + b2", "definition"),
                ("W2 W1 x + W2 b1 + S x + b2", "expand"),
                ("(S + W2 W1) x + W2 b1 + b2", "distribute"),
                ("M x + c", "definition"),
            ],
            [
                ("M x + c", "start"),
                ("(W2 W1 + S) x + W2 b1 + b2", "definition"),
                ("W2 W1 x + S x + W2 b1 + b2", "distribute"),
                ("W2 (W1 x + b1) + S x + b2", "distribute"),
                ("y", "definition"),
            ],
        ],
        [
            ([START, ("M x + c", "distribute")], "smaller steps"),
            (["M x + c", ("x (W2 W1 + S) + c", "definition")], "do not commute"),
        ],
    ),
    "three_layer_weight": typed(
        "three_layer_weight", ["W = W3 @ (W2 @ W1)", "w3w2w1"], [("W1 W2 W3", "nearest")]
    ),
    "three_layer_bias": typed(
        "three_layer_bias",
        ["b3 + W3 b2 + W3 W2 b1"],
        [("b1+b2+b3", "passes through"), ("b1 W2 W3 + b2 W3 + b3", "")],
    ),
    "collapse_induction": typed(
        "collapse_induction",
        ["G, J, B, H, D, A, E", "djbhage", list("JGBDHAE"), "G -> D -> J -> B -> H -> A -> E"],
        [
            ("G, C, B, H, D, A, E", "very claim"),
            ("G, J, H, B, D, A, E", "H relies on B"),
            ("J, B, H, D, A, E", "left out"),
            ("ABCDEFGHIJK", "do not commute"),
        ],
    ),
    "linear_stack": [
        Right(
            stack(
                "for W, b in layers:", "    X = np.float32(X) @ np.float32(W.T) + np.float32(b)", "return X"
            )
        ),
        Right(stack("for W, b in layers:", "    X = np.einsum('ni,oi->no', X, W) + b", "return X")),
        Right(
            stack("return linear_stack((layers[0][0] @ X.T).T + layers[0][1], layers[1:]) if layers else X")
        ),
        Right(
            stack(
                "for W, b in layers:",
                "    X = [[sum(w * v for w, v in zip(row, x)) + c for row, c in zip(W, b)] for x in X]",
                "return X",
            )
        ),
        Wrong(
            stack("for W, b in layers:", "    Z = X @ W.T + b", "    X = np.maximum(Z, 0)", "return Z"),
            "apply ReLU",
        ),
        Wrong(stack("for W, b in layers:", "    X = X @ W + b", "return X"), "without transposing"),
        Wrong(stack("for W, b in layers:", "    X = X @ W.T", "return X"), "leave out the biases"),
        Wrong(stack("for W, b in layers:", "    H = X @ W.T + b", "return H"), "every layer"),
        Wrong(stack("for W, b in layers:", "    return X @ W.T + b"), "first layer"),
        Wrong(stack("for W, b in layers[:6]:", "    X = X @ W.T + b", "return X"), ""),
        Wrong(stack("for W, b in layers:", "    X = X @ W.T", "    X += b", "return X"), ""),
        Wrong(stack("for W, b in layers:", "    X = X @ W.T + b * b.all()", "return X"), ""),
        Wrong(stack("return X"), ""),
    ],
    "collapse": [
        Right(merging("W, b = np.float32(V @ W), np.float32(V @ b + c)")),
        Wrong(
            collapse(
                "W, b = layers[0]",
                "for (_, a), (V, c) in zip(layers, layers[1:]):",
                "    W, b = V @ W, V @ a + c",
                "return W, b",
            ),
            "last two layers only",
        ),
        Right(merging(RIGHT_STEP, "d = layers[0][0].shape[1]; W, b = np.eye(d), np.zeros(d)", "layers")),
        Right(merging("W, b = W @ V, W @ c + b", "W, b = layers[-1]", "layers[-2::-1]", "[W.tolist(), b]")),
        Right(
            collapse(
                "d = layers[0][0].shape[1]",
                "b = linear_stack(np.zeros((1, d)), layers)[0]",
                "return (linear_stack(np.eye(d), layers) - b).T, b",
            )
        ),
        Right(
            collapse(
                "blocks = [np.block([[W, b[:, None]], [np.zeros(W.shape[1]), 1]]) for W, b in layers[::-1]]",
                "M = np.linalg.multi_dot(blocks) if len(blocks) > 1 else blocks[0]",
                "return M[:-1, :-1], M[:-1, -1]",
            )
        ),
        Wrong(merging("W, b = W @ V, V @ b + c"), "weights in the wrong order"),
        Wrong(merging("W, b = W @ V, W @ c + b"), "layers in the wrong order"),
        Wrong(merging("W, b = V * W, V @ b + c"), "element by element"),
        Wrong(merging(RIGHT_STEP, result="W.T, b"), "transposed"),
        Wrong(merging("W, b = V @ W, b + c"), "simply add"),
        Wrong(merging("W, b = V @ W, c"), "only the last bias"),
        Wrong(merging("W, b = V @ W, V @ b"), "only the first bias"),
        Wrong(merging("W = V @ W; b = W @ b + c"), "merged matrix"),
        Wrong(merging("W, b = V @ W, b @ V + c"), "wrong side"),
        Wrong(merging(RIGHT_STEP, rest="layers"), "first layer twice"),
        Wrong(collapse("(W, b), (V, c) = layers", "return V @ W, V @ b + c"), "exactly two"),
        Wrong(collapse("W, b = layers[0]", "V, c = layers[1]", "return V @ W, V @ b + c"), "exactly two"),
        Wrong(merging(RIGHT_STEP, "W, b = layers.pop(0)", "layers"), "changes its arguments"),
        Wrong(merging(RIGHT_STEP, result="W, b[:, None]"), ""),
        Wrong(collapse("return layers[-1]"), ""),
        Wrong(merging("W, b = V @ W, V @ b + c if b.any() else 0 * c"), ""),
        Wrong(merging("W, b = (W, b) if np.array_equal(V, np.eye(len(V))) else (V @ W, V @ b + c)"), ""),
        Wrong(merging("W, b = (V @ W).astype(W.dtype), V @ b + c"), ""),
        Wrong(merging("W, b = V @ W, (V @ b + c).clip(-1e4, 1e4)"), ""),
        Wrong(merging("U, d = V @ W, V @ b + c", result="U, d"), "first layer and the last"),
    ],
    "rank_limit": [
        Wrong(rank("min(*layers[0][0].shape, *layers[-1][0].shape)"), "first and the last"),
        Right(rank("min([layers[0][0].shape[1]] + [len(b) for _, b in layers])")),
        Right(rank("np.min([W.shape for W, _ in layers])")),
        Right(rank("np.linalg.matrix_rank(collapse([(np.eye(*W.shape), b) for W, b in layers])[0])")),
        Wrong(rank("min(len(b) for _, b in layers)"), "width of the input"),
        Wrong(rank("min(W.shape[1] for W, _ in layers)"), "width of the output"),
        Wrong(rank("min(len(b) for _, b in layers[:-1])"), "only at the hidden"),
        Wrong(rank("min(layers[0][0].shape[1], layers[-1][0].shape[0])"), "ignore the hidden"),
        Wrong(rank("np.linalg.matrix_rank(collapse(layers)[0])"), "particular weights"),
        Wrong(rank("min(np.linalg.matrix_rank(W) for W, _ in layers)"), "particular weights"),
        Wrong(rank("max(min(W.shape) for W, _ in layers)"), ""),
        Wrong(rank("min(sorted(W.shape for W, _ in layers)[0])"), "whole shapes"),
    ],
    "relu_breaks_collapse": [
        Right(bent("[(2, 0), (3, 1)]", "-1")),
        Right(bent("[(np.eye(2), np.zeros(2)), (np.ones((1, 2)), np.zeros(1))]", "np.array([[1, -1e-12]])")),
        Right(bent("(([[1, 2]], [-4]), ([[1], [0]], [0, 5]))", "(1, 1)")),
        Wrong(bent(PLAIN, "[1]"), ""),
        Wrong(bent("[([[1]], [0]), ([[0]], [1])]", "[-1]"), ""),
        Wrong(bent("[([[0.1]], [-0.3]), ([[1e20]], [0.7])]", "[3]"), ""),
        Wrong(bent(PLAIN, "[float('nan')]"), ""),
        Wrong(bent(PLAIN, "[-1, -1]"), ""),
        Wrong(bent(PLAIN, "..."), ""),
    ],
    "relu_is_not_affine": [
        Right(kinked(PLAIN, "-1", "3")),
        Right(kinked("[(np.ones((2, 2)), [0, -1]), ([1, -2], 0)]", "[0, 0]", "np.ones(2)")),
        Wrong(kinked(PLAIN, "[-1]", "[-3]"), ""),
        Wrong(kinked(CANCELLING, "[-0.1]", "[0.7]"), ""),
        Wrong(kinked(PLAIN, "[-1]", "[1, 1]"), ""),
    ],
    "collapsed_shape": typed("collapsed_shape", ["b"], [("A", "one row for each output")]),
    "collapsed_parameters": typed("collapsed_parameters", ["63", 63.0], [(60, "bias too")]),
    "what_depth_adds": typed("what_depth_adds", [" a"], [("C", "first power")]),
    "still_collapses": typed("still_collapses", ["e, c and a"], [("ACDE", "sorting")]),
    "narrow_layer_facts": typed("narrow_layer_facts", [["c", "b"]], [("BCD", "upper limit")]),
    "narrow_stack_parameters": typed("narrow_stack_parameters", ["49"], [(50, "strictly")]),
}
