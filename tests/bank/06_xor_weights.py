from tests.bank import Right, Wrong
from tests.bank.writing import writer

hidden = writer("hidden_features(X, layers)")
score = writer("network_scores(X, layers)")
xor = writer("xor_network()")
parity = writer("parity_network(n)")
u_shape = writer("u_shaped_network(low, high)")
regions = writer("count_regions(layers)")
through = writer("interpolating_network(xs, ys)")
saw = writer("sawtooth_network(k)")
ring = writer("ring_feature(X)")

UNPACK = "(W1, b1), (W2, b2) = layers"
SORT = "xs, ys = xs[np.argsort(xs)], ys[np.argsort(xs)]"
SLOPES = "s = np.diff(ys) / np.diff(xs)"
TURNS = "a = np.r_[s[0], s[1:] - s[:-1]]"
RAMPS = "return [(np.ones((len(a), 1)), -xs[:-1]), (a.reshape(1, -1), np.array([ys[0]]))]"
ZIGZAG = "a = np.array([[1.0] + [2.0 * (-1) ** k for k in range(1, n)]])"


def net(W1, b1, W2, b2):
    return f"return [(np.array({W1}), np.array({b1})), (np.array({W2}), np.array({b2}))]"


def counting(W2, b2=0, b1=(0, -1)):
    return xor(net([[1, 1], [1, 1]], b1, W2, [b2]))


def zigzag(W2="a", b2=0):
    return parity(ZIGZAG, net("np.ones((n, n))", "-np.arange(n)", W2, [b2]))


def folds(tent=(2, -4), middle="[tent, tent]", kinks="[0, -0.5]", count="k - 1"):
    return saw(
        f"tent = {list(tent)}",
        f"return [([[1], [1]], [0, -0.5])] + [({middle}, {kinks})] * ({count}) + [([tent], [0])]",
    )


ANSWERS = {
    "hidden_features": [
        Right(hidden(UNPACK, "return np.maximum(np.float32(X) @ np.float32(W1.T) + np.float32(b1), 0)")),
        Right(hidden(UNPACK, "return (np.einsum('nd,md->nm', X, W1) + b1).clip(min=0)")),
        Right(hidden(UNPACK, "return [[max(0, w @ x + b) for w, b in zip(W1, b1)] for x in X]")),
        Right(hidden(UNPACK, "Z = (W1 @ X.T).T + b1", "Z[Z < 0] = 0", "return Z")),
        Wrong(hidden(UNPACK, "return X @ W1.T + b1"), "leave out the ReLU"),
        Wrong(hidden(UNPACK, "return np.maximum(0, X @ W1.T) + b1"), "bias after the ReLU"),
        Wrong(hidden(UNPACK, "return np.maximum(0, X @ W1 + b1)"), "do not transpose"),
        Wrong(hidden(UNPACK, "return np.abs(X @ W1.T + b1)"), ""),
    ],
    "network_scores": [
        Right(
            score(
                UNPACK, "return np.float32(hidden_features(X, layers)) @ np.float32(W2[0]) + np.float32(b2)"
            )
        ),
        Right(score(UNPACK, "return hidden_features(X, layers) @ W2[0] + b2[0]")),
        Right(score(UNPACK, "return (sum(h * W2[0]) + b2[0] for h in hidden_features(X, layers))")),
        Right(score(UNPACK, "return (np.maximum(X @ W1.T + b1, 0) @ W2.T + b2)[:, 0]")),
        Wrong(score(UNPACK, "return hidden_features(X, layers) @ W2.T + b2"), "form a column"),
        Wrong(
            score(UNPACK, "return (hidden_features(X, layers) @ W2[0] + b2).clip(0)"), "ReLU to the output"
        ),
        Wrong(score(UNPACK, "return hidden_features(X, layers) @ W2[0]"), "output's bias"),
        Wrong(score(UNPACK, "return (hidden_features(X, layers) @ W2.T + b2).squeeze()"), ""),
    ],
    "xor_network": [
        Right(xor("return (([[1, -1], [-1, 1]], [0, 0]), ([[1, 1]], 0))")),
        Right(xor(net([[20, 20], [-20, -20], [0, 0]], [-20, 20, 7], [[-1, -1, 0]], [3]))),
        Right(xor("yield np.array([[1, -1], [-1, 1]]), np.zeros(2)", "yield np.full((1, 2), 1e-9), [0.5]")),
        Right(counting([[1, -3]])),
        Wrong(counting([[-1, 2]], b2=1), "classes exchanged"),
        Wrong(counting([[0.5, -1]]), "not at 0.5"),
        Wrong(counting([[1, -2]], b2=-0.5), "not at 0.5"),
        Wrong(counting([[1, -1]]), "computes OR"),
        Wrong(counting([[1, -2]], b1=(0, 1)), "network is linear"),
        Wrong(counting([[1], [-2]]), "transposed"),
        Wrong(counting([[0, 1]]), ""),
        Wrong(counting([[0, 0]]), ""),
        Wrong(counting([1, -2]), ""),
        Wrong(counting("[[1, -np.inf]]"), ""),
        Wrong(xor("return [([[1, 1]], [0])]"), ""),
        Wrong(xor("return [([[1, 1], [1, 1]], [0, -1]), ([[1, -2]], [0]), ([[1]], [0])]"), ""),
    ],
    "parity_network": [
        Right(zigzag()),
        Right(zigzag("[[(-1) ** k * (k + 1) for k in range(n)]]")),
        Right(
            parity(
                "import itertools",
                "odd = np.array([x for x in itertools.product([0, 1], repeat=n) if sum(x) % 2])",
                "return [(2 * odd - 1, 1 - odd.sum(1)), (np.ones((1, len(odd))), np.zeros(1))]",
            )
        ),
        Right(
            parity(
                "counts = np.arange(n + 1.0)",
                "kinks = counts - 1",
                "a = np.linalg.solve(np.maximum(counts[:, None] - kinks, 0), counts % 2)",
                "return [[[[1] * n] * (n + 1), list(-kinks)], [[list(a)], [0]]]",
            )
        ),
        Wrong(zigzag("-a", b2=1), "classes exchanged"),
        Wrong(zigzag("2 * a", b2=-1.5), "not at 0.5"),
        Wrong(zigzag("[[1] + [0] * (n - 1)]"), "computes OR"),
        Wrong(zigzag("a.T"), "transposed"),
        Wrong(zigzag("a * (np.arange(n) < max(n - 1, 1))"), "until the last bit"),
        Wrong(parity(ZIGZAG, net("np.ones((n, n))", "np.arange(n)", "a", [0])), "network is linear"),
        Wrong(zigzag("[[(-1) ** k for k in range(n)]]", b2=-1), ""),
        Wrong(parity("return xor_network()"), ""),
    ],
    "u_shaped_network": [
        Wrong(u_shape(net([[1], [1], [1]], "[1e7, -low, -high]", [[-1, 1, 1]], "[low + 1e7]")), ""),
        Right(u_shape(net([[-1], [1], [1e-9], [0]], "[low, -high, -1, 1]", [[1, 1, 0, 2]], [-2]))),
        Right(u_shape("return [([[2], [-4]], [-2 * high, 4 * low]), ([[0.5, 0.25]], [0])]")),
        Right(u_shape(net([[1], [-1], [1], [1]], "[0, 0, -low, -high]", [[-1, 1, 1, 1]], "[low]"))),
        Right(
            u_shape("w = np.array([[1.0], [-1.0]])", "return (w, -w[:, 0] * [high, low]), (abs(w.T), 0.0)")
        ),
        Wrong(u_shape(net([[1]], "[-high]", [[1]], [0])), "one arm"),
        Wrong(u_shape(net([[-1], [1]], "[-low, high]", [[1, 1]], [0])), "wrong sign"),
        Wrong(u_shape(net([[-1, 1]], "[low, -high]", [[1], [1]], [0])), "transposed"),
        Wrong(u_shape(net([[1], [1], [1]], "[0, -low, -high]", [[-1, 1, 1]], "[low]")), ""),
        Wrong(u_shape(net([[-1], [1]], "[abs(low), -abs(high)]", [[1, 1]], [0])), ""),
        Wrong(u_shape(net([[-1], [1]], "[int(low), -int(high)]", [[1, 1]], [0])), ""),
        Wrong(u_shape(net([[-1], [1]], "[high, -low]", [[1, 1]], [0])), "exchanged the two ends"),
        Wrong(
            u_shape("m = (low + high) / 2", net([[-1], [1]], "[m, -m]", [[1, 1]], "[low - m]")), "draws a V"
        ),
    ],
    "count_regions": [
        *(
            Wrong(
                regions(
                    UNPACK, f"return len({{round(-b / w, {places}) for (w,), b in zip(W1, b1) if w}}) + 1"
                ),
                "close together",
                loses=0.5,
            )
            for places in (2, 6, 12, 16)
        ),
        Right(regions(UNPACK, "return 1 + len({-b / w for (w,), b in zip(W1, b1) if w})")),
        Right(regions(UNPACK, "k = -b1 / W1[:, 0]", "return np.unique(k[np.isfinite(k)]).size + 1.0")),
        Right(
            regions(
                UNPACK,
                "k = np.sort(-b1[W1[:, 0] != 0] / W1[W1 != 0])",
                "return 1 + (k.size > 0) + sum(np.diff(k) > 0)",
            )
        ),
        Wrong(  # a grid misses the region between two near kinks
            regions(
                UNPACK,
                "on = (np.arange(-100, 100, 0.125)[:, None] + 0.01) @ W1.T + b1 > 0",
                "return 1 + (on[1:] != on[:-1]).any(axis=1).sum()",
            ),
            "close together",
        ),
        Wrong(regions(UNPACK, "return len({-b / w for (w,), b in zip(W1, b1) if w})"), "count the kinks"),
        Wrong(regions(UNPACK, "return len(b1) + 1"), "for every unit"),
        Wrong(regions(UNPACK, "return len(np.unique(-b1 / W1[:, 0])) + 1"), "weight is 0", loses=0.5),
        Wrong(regions(UNPACK, "return len(set(b1)) + 1"), ""),
        Right(
            regions(
                UNPACK,
                "from fractions import Fraction as F",
                "return len({F(b) / F(w) for (w,), b in zip(W1, b1) if w}) + 1",
            )
        ),
        Wrong(
            regions(UNPACK, "return len({np.float32(b / w) for (w,), b in zip(W1, b1) if w}) + 1"),
            "close together",
        ),
        Wrong(
            regions(UNPACK, "return len({b / w for (w,), b in zip(W1, b1) if abs(w) > 1e-12}) + 1"),
            "tiny weight",
        ),
        Wrong(regions(UNPACK, "return len({b / w for (w,), b, a in zip(W1, b1, W2[0]) if w and a}) + 1"), ""),
        Wrong(regions(UNPACK, "return len({str(b / w) for (w,), b in zip(W1, b1) if w}) + 1"), "", loses=0.5),
        Wrong(regions(UNPACK, "return len({abs(b / w) for (w,), b in zip(W1, b1) if w}) + 1"), ""),
        Right(
            regions(  # one trial input in each gap between kinks
                UNPACK,
                "k = np.sort([0] + [-b / w for (w,), b in zip(W1, b1) if w])",
                "k = np.unique(k)",
                "x = np.r_[k[0] - 1, (k[1:] + k[:-1]) / 2, k[-1] + 1]",
                "return len({tuple(W1[:, 0] * at + b1 > 0) for at in x})",
            )
        ),
    ],
    "interpolating_network": [
        Wrong(through("xs = np.sort(xs)", SLOPES, TURNS, RAMPS), "leave ys as it was"),
        Wrong(through("xs, ys = np.sort(xs), np.sort(ys)", SLOPES, TURNS, RAMPS), "separately"),
        Right(through(SORT, SLOPES, TURNS, RAMPS)),
        Right(
            through(
                "kinks = np.r_[xs.min() - 1, np.sort(xs)[:-1]]",
                "a = np.linalg.solve(np.maximum(xs[:, None] - kinks, 0), ys)",
                "return [(np.ones((len(xs), 1)), -kinks), (a[None], np.zeros(1))]",
            )
        ),
        Right(
            through(
                "gap = min(abs(p - q) for p in xs for q in xs if p != q) / 2",
                "b = [step * gap - x for x in xs for step in (1, 0, -1)]",
                "a = [y * share / gap for y in ys for share in (1, -2, 1)]",
                "return [([[1]] * len(b), b), ([a], [0])]",
            )
        ),
        Wrong(through(SLOPES, TURNS, RAMPS), "come sorted"),
        Wrong(through(SORT, SLOPES, "a = s", RAMPS), "slopes themselves"),
        Wrong(through(SORT, "s = np.diff(ys)", TURNS, RAMPS), "1 apart"),
        Wrong(through(SORT, SLOPES, TURNS, RAMPS.replace("ys[0]", "0")), "from height 0"),
        Wrong(
            through(SORT, SLOPES, TURNS, net("[a * 0 + 1]", "-xs[:-1]", "a[:, None]", "ys[:1]")), "transposed"
        ),
        Wrong(through("ys[:] = ys[np.argsort(xs)]", "xs.sort()", SLOPES, TURNS, RAMPS), "changes its arg"),
        Wrong(through(SORT, SLOPES, TURNS, RAMPS.replace("-xs", "xs")), ""),
        Wrong(through(SORT, "s = np.diff(ys) / (np.diff(xs) + 1e-9)", TURNS, RAMPS), ""),
        Wrong(through(SORT, SLOPES, TURNS, "a = a[a != 0]", RAMPS), ""),
        Right(
            through(
                "A = np.c_[np.maximum(xs[:, None] - xs, 0), np.ones(len(xs))]",
                "a = np.linalg.lstsq(A, ys)[0]",
                "return [(np.ones((len(xs), 1)), -xs), (a[None, :-1], a[-1:])]",
            )
        ),
        Wrong(through(SORT, SLOPES, TURNS, RAMPS.replace("xs[:-1]", "xs[1:]")), "one point too late"),
    ],
    "xor_certificate": [
        Wrong("xor_certificate = [1000, 1000, 1000, 1001]", ""),
        Right("xor_certificate = np.full(4, 0.25)"),
        Right('xor_certificate = "2, 2, 2, 2"'),
        Wrong("xor_certificate = [0, 0, 0, 0]", ""),
        Wrong("xor_certificate = [-1, -1, -1, -1]", ""),
        Wrong("xor_certificate = [0, 1, 1, 1]", ""),
        Wrong("xor_certificate = [1e308, 1e308, 1e308, 0]", ""),
        Wrong("xor_certificate = [1, 1, 1]", "list of 4 numbers"),
    ],
    "skewed_certificate": [
        Wrong("skewed_certificate = [801, 900, 300, 400]", ""),
        Right("skewed_certificate = [2.667, 3, 1, 1.333]"),
        Right("skewed_certificate = (2 / 3, 3 / 4, 1 / 4, 1 / 3)"),
        Right("skewed_certificate = [0.667, 0.75, 0.25, 0.333]"),
        Right("skewed_certificate = [0.333, 0.375, 0.125, 0.167]"),
        Right('skewed_certificate = ["2", "9/4", "3/4", "1"]'),
        Wrong("skewed_certificate = [1, 1, 1, 1]", ""),
        Wrong("skewed_certificate = [1e-9, 1e-9, 1e-9, 1e-9]", ""),
        Wrong("skewed_certificate = [9, 9, 3, 4]", ""),
    ],
    "hidden_space_role": [Right('hidden_space_role = "c"'), Wrong('hidden_space_role = "D"', "affine maps")],
    "regions_in_the_plane": [
        Right('regions_in_the_plane = "16"'),
        Wrong("regions_in_the_plane = 2**5", "pattern"),
    ],
    "approximation_promises": [
        Right('approximation_promises = ("e", "a")'),
        Wrong('approximation_promises = "A, B, E"', "how to find them"),
    ],
    "sawtooth_network": [
        Right(folds()),
        Right(
            saw(  # 1 - |2 x - 1|
                "hidden = [([[2], [-2]], [-1, 1])] + [([[-2, -2], [2, 2]], [1, -1])] * (k - 1)",
                "return [*hidden, ([[-1, -1]], 1)]",
            )
        ),
        Right(
            saw(
                "W = np.array([[2.0], [4.0]])",
                "for _ in range(k):",
                "    yield W, np.array([0, -2])",
                "    W = np.array([[2, -2], [4, -4]])",
                "yield [[1, -1]], [0]",
            )
        ),
        Wrong(folds(count="k"), "one layer too many"),
        Wrong(folds(tent=(2, -2)), "stays flat"),
        Wrong(folds(tent=(1, -2)), "height 1/2"),
        Wrong(folds(middle="[[2, 2], [-4, -4]]"), "does not fold", loses=2),
        Wrong(folds(kinks="[0, 0.5]"), "does not fold", loses=2),
        Wrong(saw("return [([[1, 1]], [0, -0.5]), ([[2], [-4]], [0])]"), "transposed"),
        Wrong(
            saw(  # right, but with the width that depth should save
                "x = np.linspace(0, 1, 2**k + 1)",
                "first, last = interpolating_network(x, np.arange(len(x)) % 2.0)",
                "return [first, *[(np.eye(2**k), np.zeros(2**k))] * (k - 1), last]",
            ),
            "",
            loses=2,
        ),
    ],
    "ring_feature": [
        Right(ring("return np.abs(X).sum(axis=1)")),
        Right(ring("return np.abs(X).max(axis=1)")),
        Right(ring("return [-np.log(np.hypot(*x)) for x in X]")),
        Right(ring("return np.linalg.norm(X, axis=1) > 1.2")),
        Wrong(ring("return X.sum(axis=1) + 1"), "linear in the inputs"),
        Wrong(ring("return X[:, 0] * X[:, 1]"), ""),
        Wrong(ring("return X.sum(axis=1) ** 2"), ""),
        Wrong(ring("return np.arctan2(X[:, 1], X[:, 0])"), ""),
        Wrong(ring("return np.linalg.norm(X)"), ""),
        Wrong(ring("return np.hypot(*X.T) / np.hypot(*X.T).max()"), ""),
        Wrong(ring("return np.zeros(len(X))"), ""),
        Wrong(ring("return np.full(len(X), len(X))"), ""),
        Wrong(ring("return np.linalg.norm(X, axis=1) > 1.6"), ""),
        Right(ring("return np.linalg.norm(X, axis=1) <= 1")),
        Right(ring("return abs(np.linalg.norm(X, axis=1) - 1.75)")),
    ],
    "units_for_sawtooth": [
        Right('units_for_sawtooth = "2^10 - 1"'),
        Wrong("units_for_sawtooth = 1024", "cuts"),
    ],
    "learned_representation": [
        Right('learned_representation = "db"'),
        Wrong('learned_representation = "ABD"', "polygon"),
    ],
}
