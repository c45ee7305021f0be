import textwrap

from tests.bank import Right, Wrong
from tests.bank.writing import writer


def layer(kept="rng.random(H.shape) > p", out="H * kept / (1 - p)", testing="H.copy()"):
    return f"""
    def dropout(H, p, rng, training=True):
        kept = {kept}
        return ({out}) if training else ({testing})
    """


def one_liner(signature):
    return lambda expression: writer(signature)(f"return {expression}")


backward = one_liner("dropout_backward(dOut, kept, p)")
variance = one_liner("dropout_variance(H, p)")
chance = one_liner("mask_probability(kept, p)")


def unit(weight="mask_probability(m == 1, p)", z="w @ (m * h) / (1 - p) + b"):
    return f"""
    import itertools

    def expected_relu(h, w, b, p):
        masks = map(np.array, itertools.product([0, 1], repeat=len(h)))
        return sum({weight} * np.maximum({z}, 0) for m in masks)
    """


def proof(name, *lines):
    return f"{name} = {[tuple(line.split(' by ')) for line in lines]}"


def mean_proof(*lines):
    return proof("dropout_mean_proof", *lines)


def square_proof(*lines):
    return proof("dropout_square_proof", "E[h'^2] by start", *lines)


def typed(name, right, *wrong):
    return [Right(f"{name} = {value}") for value in right] + [Wrong(f"{name} = {v}", n) for v, n in wrong]


def redrawn(unless):
    return f"""
    def dropout(H, p, rng, training=True):
        kept = rng.random(H.shape) >= p
        while not ({unless}):
            kept = rng.random(H.shape) >= p
        return H * kept / (1 - p) if training else H
    """


def own_test(H="rng.uniform(-1, 1, (80, 50))", margin="0.05", testing="False", values="np.allclose"):
    return f"""
    @given(p=chances, seed=seeds)
    def dropout_property(dropout, p, seed):
        rng = np.random.default_rng(seed)
        H = {H}
        out = dropout(H, p, rng)
        assert {values}(out, (out != 0) * H / (1 - p))
        assert abs(np.mean(out == 0) - p) < {margin}
        assert len(np.unique(out == 0, axis=0)) > 1
        assert np.array_equal(dropout(H, p * (not {testing}), rng, {testing}), H)
    """


ANSWERS = {
    "dropout": [
        Right(layer()),
        Right(layer("rng.binomial(1, 1 - p, H.shape)")),
        Right(layer("rng.choice([0, 1], H.shape[::-1], p=[p, 1 - p]).T", testing="H.tolist()")),
        Right(layer("rng.random(H.shape, np.float32) < 1 - p", "np.where(kept, H / (1 - p), 0)")),
        Right(layer("rng.exponential(size=H.shape) > -np.log(1 - p)", "np.float32(H * kept / (1 - p))")),
        Right("""
        def dropout(H, p, rng, training=True):
            out = np.array(H, dtype=float)
            for index in np.ndindex(H.shape if training else 0):
                out[index] = 0 if rng.uniform() < p else out[index] / (1 - p)
            print(out.shape)
            return out
        """),
        Right("""
        def dropout(H, p, rng, training=True):
            if not training or p == 0:
                return H
            out = H.flatten() / (1 - p)
            out[rng.permutation(H.size)[: rng.binomial(H.size, p)]] = 0
            return out.reshape(H.shape)
        """),
        Wrong(layer("rng.random(H.shape) < p"), "chance to keep"),
        Wrong(layer("rng.random(H.shape) < p", "H * kept / p"), "chance to keep"),
        Wrong(layer(out="H * kept"), "do not rescale"),
        Wrong(layer(out="H * kept", testing="H * (1 - p)"), "do not rescale"),
        Wrong(layer(out="H * kept / p"), "by 1 / p"),
        Wrong(layer(out="H * kept * (1 - p)"), "multiply the survivors"),
        Wrong(layer(out="H * kept / kept.mean()"), "happened to survive"),
        Wrong(layer(out="H * kept / (1 - p), kept"), "return the mask"),
        Wrong(layer(out="(H * kept / (1 - p)).astype(H.dtype)"), "whole numbers"),
        Wrong(layer(testing="H * kept / (1 - p)"), "active at test time"),
        Wrong(layer(testing="H * (1 - p)"), "rescale at test time"),
        Wrong(layer("rng.standard_normal(H.shape) > p"), "normal draws"),
        Wrong(layer("rng.normal(size=H.shape) < 1 - p"), "normal draws"),
        Wrong(layer("rng.random(H.shape[-1]) > p"), "whole rows or columns"),
        Wrong(layer("rng.permutation(H.size).reshape(H.shape) >= round(p * H.size)"), "same number"),
        Wrong(layer("np.random.rand(*H.shape) > p"), "ignore the generator"),
        Wrong(layer("np.random.default_rng(0).random(H.shape) > p"), "same result on every"),
        Wrong(layer(out="np.multiply(H, kept, out=H) / (1 - p)"), "changes its arguments"),
        Wrong(layer(out="1.05 * H * kept / (1 - p)"), ""),
        Wrong(layer("rng.random(H.shape) > 1.05 * p"), ""),
        Wrong(layer("rng.random(H.shape) > 0.5"), ""),
        Wrong(layer(out="np.maximum(H, 0) * kept / (1 - p)"), ""),
        Wrong(layer(out="H"), ""),
        Wrong(layer(out="0 * H"), ""),
        Wrong(layer("rng.random(H.shape[-2:]) > p"), ""),
        Wrong(layer("rng.integers(100, size=H.shape) >= 100 * p"), ""),
        Wrong(redrawn("kept.any()"), "avoid masks", loses=1),
        Wrong(redrawn("p < 0.2 or not kept.all()"), "avoid masks"),
        Wrong(
            layer("(draws := rng.random(H.shape)) >= np.minimum(p, draws.max(-1, keepdims=True))"),
            "avoid masks",
        ),
        Wrong(
            "masks = {}\n"
            + textwrap.dedent(
                layer(
                    "masks[key] if (key := (H.shape, p)) in masks else masks.setdefault(key, rng.random(H.shape) > p)"
                )
            ),
            "keeps state",
        ),
        Wrong(redrawn("kept.any()").replace("while", "if"), "avoid masks", loses=1),
        Wrong(layer("rng.integers(100, size=H.shape) >= round(100 * p)"), ""),
    ],
    "dropout_backward": [
        Right(backward("np.where(kept, dOut / (1 - p), 0.0)")),
        Right(backward("np.einsum('...,...->...', dOut, kept / (1 - p))")),
        Right(backward("np.vectorize(lambda g, k: g / (1 - p) if k else 0.0)(dOut, kept).tolist()")),
        Wrong(backward("dOut * kept"), "do not rescale"),
        Wrong(backward("dOut * kept / p"), "by 1 / p"),
        Wrong(backward("dOut * kept * (1 - p)"), "multiply the gradient"),
        Wrong(backward("dOut / (1 - p)"), "ignore the mask"),
        Wrong(backward("np.where(kept, 0, dOut) / (1 - p)"), "inverted"),
        Wrong(backward("np.multiply(dOut, kept, out=dOut) / (1 - p)"), "changes its arguments"),
        Wrong(backward("kept / (1 - p)"), ""),
    ],
    "dropout_variance": [
        Right(variance("H * H / (1 - p) - H * H")),
        Right(variance("p * (0 - H) ** 2 + (1 - p) * (H / (1 - p) - H) ** 2")),
        Right(variance("np.reshape([(h / (1 - p)) ** 2 * p * (1 - p) for h in H.flat], H.shape)")),
        Right(variance("np.float32(H) ** 2 / (1 - p) - np.float32(H) ** 2")),
        Wrong(variance("H**2 / (1 - p)"), "second moment"),
        Wrong(variance("H**2 * (1 - p) / p"), "chance to keep"),
        Wrong(variance("H**2 * p * (1 - p)"), "leave out the rescaling"),
        Wrong(variance("p * H**2"), "square the rescaling"),
        Wrong(variance("H * p / (1 - p)"), "square h"),
        Wrong(variance("np.var(H) * p / (1 - p)"), ""),
    ],
    "mask_probability": [
        Right(chance("(1 - p) ** kept.sum() * p ** (~kept).sum()")),
        Right(chance("np.prod([1 - p if k else p for k in kept.flat])")),
        Right(chance("np.exp(np.log(np.abs(kept - p)).sum())")),
        Wrong(chance("p ** kept.sum() * (1 - p) ** (~kept).sum()"), "chance to keep"),
        Wrong(chance("(1 - p) ** np.count_nonzero(kept)"), "only the survivors"),
        Wrong(chance("(1 - p) ** kept.sum() * p ** (len(kept) - kept.sum())"), ""),
    ],
    "expected_relu": [
        Right(unit()),
        Right(unit(z="np.float32(w) @ np.float32(m * h) / (1 - p) + b")),
        Right("""
        def expected_relu(h, w, b, p):
            if not len(h):
                return max(b, 0)
            dropped, kept = (expected_relu(h[1:], w[1:], b + z, p) for z in (0, h[0] * w[0] / (1 - p)))
            return p * dropped + (1 - p) * kept
        """),
        Right("""
        def expected_relu(h, w, b, p):
            M = np.arange(2 ** len(h))[:, None] >> np.arange(len(h)) & 1
            return np.where(M, 1 - p, p).prod(1) @ (M * h @ w / (1 - p) + b).clip(0)
        """),
        Wrong(unit(z="w @ h + b"), "ReLU of the mean"),
        Wrong(unit(z="w @ (m * h) + b"), "do not rescale"),
        Wrong(unit(z="(w @ (m * h) + b) / (1 - p)"), "bias too"),
        Wrong(unit(weight="0.5 ** len(h)"), "same weight"),
        Wrong(unit(z="w @ (m * h) / (1 - p)"), ""),
    ],
    "dropout_mean_proof": [
        Right(mean_proof("E[h'] by start", "p*0 + (1-p)*h/(1-p) by expectation", "h by algebra")),
        Right(
            mean_proof(
                "E[h'] by start",
                "E[h*m/(1-p)] by Substitution",
                "h/(1-p) * E[m] by linearity of expectation",
                "h/(1-p) * (1-p) by definition of expectation",
                "h by simplify",
            )
        ),
        Right(mean_proof("h by start", "(1-p) (h/(1-p)) + 0 p by algebra", "E[h'] by expectation")),
        Wrong(mean_proof("E[h'] by start", "h by algebra"), ""),
        Wrong(mean_proof("E[h'] by start", "h by expectation"), ""),
        Wrong(mean_proof("E[h'] by start", "E[m h / (1 - p)] by substitute", "h by linearity"), ""),
        Wrong(mean_proof("E[h'] by start", "E[m h / p] by substitute", "h E[m] / p by linearity"), ""),
    ],
    "dropout_square_proof": [
        Right(square_proof("p 0^2 + (1-p) (h/(1-p))^2 by expectation", "h^2/(1-p) by algebra")),
        Right(square_proof("(1-p) h^2/(1-p)^2 by expectation", "h^2/(1-p) by algebra")),
        Right(
            square_proof(
                "E[m^2 h^2 / (1-p)^2] by substitute",
                "h^2 / (1-p)^2 E[m^2] by linearity",
                "h^2 / (1-p)^2 (0^2 p + 1^2 (1-p)) by expectation",
                "h**2 / (1-p) by algebra",
            )
        ),
        Right(
            square_proof(
                "E[m**2*h**2/(1-p)**2] by substitute",
                "(h/(1-p))**2*E[m*m] by linearity",
                "(h/(1-p))**2*(1-p) by expectation",
                "h**2/(1-p) by algebra",
            )
        ),
        Right(
            square_proof(
                "E[m^2 h^2 / (1-p)^2] by substitute",
                "0 p + (1-p) h h / ((1-p) (1-p)) by expectation",
                "h^2 / (1-p) by algebra",
            )
        ),
        Wrong(square_proof("E[h' h'] by algebra", "E[h'] E[h'] by linearity"), ""),
        Wrong(square_proof("E[h']^2 by linearity", "h^2 / (1 - p) by expectation"), ""),
        Wrong(square_proof("h^2 / (1 - p) by expectation"), ""),
    ],
    "biased_unit": typed(
        "biased_unit",
        ['dict(h=np.array([2.0]), w=(1,), b=-2, p="0,1")', '{"h": 1, "w": -1, "b": 1, "p": 1 / 3}'],
        ("dict(h=[1, 2], w=[3, 1], b=1, p=0.2)", ""),
        ("dict(h=[1, 1], w=[1, -1], b=0, p=0)", ""),
        ("dict(h=[1, 1], w=[1, -1], b=0, p=1)", ""),
        ("dict(h=[1e18, 3], w=[7, 1], b=1, p=0.3)", ""),
        ("dict(h=[np.nan], w=[1], b=1, p=0.3)", ""),
        ("dict(h=[1, 1], w=[1], b=0, p=0.5)", ""),
        ("dict(h=..., w=[1], b=0, p=0.5)", ""),
        ("...", "Not answered"),
    ),
    "dropout_at_test_time": typed("dropout_at_test_time", ['"b"'], ('"A"', "mean of m h")),
    "unbiased_after_dropout": typed("unbiased_after_dropout", ['"e, a and c"'], ('"A"', "left out")),
    "direction_of_relu_bias": typed("direction_of_relu_bias", ['" d"'], ('"C"', "convex")),
    "backward_mask_choice": typed("backward_mask_choice", ['["a"]'], ('"B"', "another network")),
    "dropout_property": [
        Right(own_test()),
        Right(own_test("np.resize([3.0, -1.0], (100, 100))", "0.03")),
        Right(own_test("np.arange(-2000, 2000).reshape(40, 100) + 0.5")),
        Wrong(own_test("np.ones((80, 50))"), "H is negative", loses=0.5),
        Wrong(own_test(testing="True"), "training=False", loses=0.5),
        Wrong(own_test(margin="1"), "share of zeros", loses=1),
        Wrong(own_test(margin="0.002"), "rejects a right", loses=3),
        Wrong(own_test(values="np.array_equal"), "rejects a right", loses=3),
    ],
    "co_adaptation_sign": typed("co_adaptation_sign", ['"c"'], ('"D"', "fresh mask")),
}
