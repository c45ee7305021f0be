import textwrap

from tests.bank import Right, Wrong
from tests.bank.writing import writer


def initial(W="he_normal(m, n, rng)", b="np.zeros(n)"):
    return writer("init_layers(sizes, rng)")(f"return [({W}, {b}) for m, n in zip(sizes, sizes[1:])]")


def gradient(Z="mlp_forward(X, layers)", dZ="cross_entropy_gradient(Z, labels)"):
    return writer("loss_and_gradients(X, labels, layers)")(
        f"Z = {Z}", f"return [cross_entropy(Z, labels), mlp_backward(X, layers, {dZ})]"
    )


CLIPPED_LOSS = "-np.log(softmax(Z)[range(len(Z)), labels] + 1e-12).mean()"


def epoch(over="batches", rows="batch", at="new", step="new, grads, lr, weight_decay"):
    return f"""
    def train_epoch(X, labels, layers, lr, batches, weight_decay=0.0):
        new = layers
        for batch in {over}:
            grads = loss_and_gradients(X[{rows}], labels[{rows}], {at})[1]
            new = sgd_step({step})
        return new
    """


def loop(before="pass", order="rng.permutation(n)", stop="n", start="new", decay="weight_decay"):
    return f"""
    def train_network(X, labels, layers, lr, epochs, batch_size, rng, weight_decay=0.0):
        n, new = len(X), layers
        {before}
        for _ in range(epochs):
            order = {order}
            batches = [order[i : i + batch_size] for i in range(0, {stop}, batch_size)]
            new = train_epoch(X, labels, {start}, lr, batches, {decay})
        return new
    """


CACHE = "kept = {}\n"

SWAPS = """
    def swapped(n, rng, may_stay):
        order = np.arange(n)
        for i in range(n - 1, 0, -1):
            j = rng.integers(i + may_stay)
            order[i], order[j] = order[j], order[i]
        return order
"""

predict = writer("predict_classes(X, layers)")
confusion = writer("confusion_matrix(labels, predicted, k)")


def trainer(
    name, hidden, lr, epochs, batch_size, *, decay=0, start="layers", labels="labels", result="layers"
):
    return writer(f"{name}(X, labels, rng)")(
        f"layers = [(np.array(W), b) for W, b in init_layers([X.shape[1], *{hidden}, labels.max() + 1], rng)]",
        f"layers = train_network(X, {labels}, {start}, {lr}, {epochs}, {batch_size}, rng, {decay})",
        f"return {result}",
    )


def with_momentum(name, hidden, lr, epochs):
    return f"""
    def {name}(X, labels, rng):
        sizes = [X.shape[1], *{hidden}, len(set(labels))]
        layers = [[xavier(m, n, rng), np.zeros(n)] for m, n in zip(sizes, sizes[1:])]
        speeds = [[0, 0] for _ in layers]
        for _ in range({epochs} * len(X) // 100):
            rows = rng.integers(len(X), size=100)
            loss, grads = loss_and_gradients(X[rows], labels[rows], layers)
            print(loss)
            for layer, speed, grad in zip(layers, speeds, grads):
                for i in (0, 1):
                    speed[i] = 0.9 * speed[i] + grad[i]
                    layer[i] -= {lr} * speed[i]
        return tuple((W.tolist(), b) for W, b in layers)

    def xavier(m, n, rng):
        return rng.uniform(-1, 1, (n, m)) * np.sqrt(6 / (m + n))
    """


def last_layer_only(name, hidden, biases="b"):
    return writer(f"{name}(X, labels, rng)")(
        f"*frozen, last = init_layers([X.shape[1], *{hidden}, labels.max() + 1], rng)",
        f"frozen = [(W, {biases}) for W, b in frozen]",
        "return frozen + train_network(relu(mlp_forward(X, frozen)), labels, [last], 0.1, 40, 32, rng)",
    )


def class_means(biases):
    return writer("spiral_softmax(X, labels, rng)")(
        "W = np.array([X[labels == c].mean(0) for c in (0, 1)])", f"return [(W, {biases})]"
    )


def softmax_answers(name):
    return [
        Right(trainer(name, [], 0.1, 40, 64)),
        Right(trainer(name, [], 0.3, 100, "len(X) // 4", start="[(0 * W, b) for W, b in layers]")),
        Right(with_momentum(name, [], 0.02, 25)),
        Wrong(trainer(name, [16], 0.1, 3, 64), "has hidden layers"),
        Wrong(
            trainer(
                name,
                [],
                0.01,
                9,
                64,
                start="[(0 * W, b) for W, b in layers]",
                labels="np.sort(labels)",
            ),
            "Your model",
        ),
        Wrong(trainer(name, [], 1e308, 2, 64), "diverged"),
        Wrong(trainer(name, [], 0.1, 0, 64, start="[(0 * W, b) for W, b in layers]"), "never trained"),
        Wrong(trainer(name, [], 0.1, 1, 64, result="layers[0]"), ""),
    ]


def mlp_answers(name):
    disguised = "[(np.eye(2, X.shape[1]), np.full(2, 99)), (layers[0][0][:, :2], layers[0][1])]"
    return [
        Wrong(trainer(name, [], 0.2, 5, 64), "no hidden layer"),
        Wrong(trainer(name, [], 0.2, 5, 64, result=disguised), "never trained"),
        Wrong(trainer(name, [16], 1e9, 2, 64), "diverged"),
        Wrong(trainer(name, [300], 0.1, 1, 64), "too wide"),
        Wrong(trainer(name, [16], 0.1, 3, 64, start="[(0 * W + 0.1, b) for W, b in layers]"), "identical"),
        Wrong(trainer(name, [16], 0.1, 0, 64), "never trained"),
        Wrong(trainer(name, [16], 0.1, 1, 64, result="predict_classes(X, layers)"), ""),
    ]


def typed(name, right, wrong, named):
    return [Right(f"{name} = {right}"), Wrong(f"{name} = {wrong}", named)]


ANSWERS = {
    "init_layers": [
        Right(initial()),
        Right(initial("rng.normal(0, np.sqrt(2 / m), (m, n)).T", "np.full(n, 0.0)")),
        Right("""
        def init_layers(sizes, rng):
            for i in range(1, len(sizes)):
                yield [he_normal(sizes[i - 1], 1, rng)[0] for _ in range(sizes[i])], np.zeros(sizes[i])
        """),
        Wrong(initial("he_normal(n, m, rng)"), "transposed"),
        Wrong(initial("he_normal(n, m, rng).T"), "swapped"),
        Wrong(initial(b="rng.normal(size=n)"), "biases are random"),
        Wrong(initial("he_normal(m, n, np.random.default_rng())"), "ignore the generator"),
        Wrong(initial("he_normal(m, n, np.random.default_rng(1))"), "same result on every"),
        Wrong(initial("(1.05 if n == sizes[-1] else 1) * he_normal(m, n, rng)"), ""),
        Wrong(initial("he_normal(m, n, __import__('copy').deepcopy(rng))"), ""),
        Wrong(initial("1.05 * he_normal(m, n, rng)"), ""),
        Wrong(initial("he_normal(m, n, rng)", "np.ones(n)"), ""),
        Wrong(
            CACHE
            + initial("kept[m, n] if (m, n) in kept else kept.setdefault((m, n), he_normal(m, n, rng))"),
            "keeps state",
        ),
        Wrong(CACHE + initial("kept.setdefault((rng, m, n), he_normal(m, n, rng))"), ""),
    ],
    "loss_and_gradients": [
        Right(gradient()),
        Right(gradient("np.float32(mlp_forward(X, layers))")),
        Wrong(
            gradient(dZ="(np.exp(Z) / np.exp(Z).sum(1)[:, None] - np.eye(Z.shape[1])[labels]) / len(Z)"), ""
        ),
        Wrong(gradient().replace("cross_entropy(Z, labels)", CLIPPED_LOSS), "has a ceiling", loses=0.5),
        Wrong(
            gradient().replace("cross_entropy(Z, labels)", CLIPPED_LOSS.replace("12", "8")),
            "has a ceiling",
            loses=0.5,
        ),
        Right(gradient(dZ="(softmax(Z) - np.eye(Z.shape[1])[labels]) / len(Z)")),
        Right("""
        def loss_and_gradients(X, labels, layers):
            inputs, Z = [], X
            for W, b in layers:
                inputs.append(np.maximum(Z, 0) if inputs else Z)
                Z = np.einsum("ni,oi->no", inputs[-1], W) + b
            d, grads = cross_entropy_gradient(Z, labels), []
            for (W, _), H in zip(layers[::-1], inputs[::-1]):
                grads.append((d.T @ H, d.sum(0)))
                d = d @ W * (H > 0)
            return cross_entropy(Z, labels), reversed(grads)
        """),
        Wrong(gradient("softmax(mlp_forward(X, layers))"), "softmax twice"),
        Wrong(gradient(dZ="softmax(Z) - one_hot(labels, Z.shape[1])"), "n times too large"),
        Wrong(gradient(dZ="cross_entropy_gradient(Z, labels) / len(X)"), "by n twice"),
        Wrong(gradient(dZ="softmax(Z)"), ""),
    ],
    "train_epoch": [
        Right(epoch()),
        Wrong(epoch(rows="np.unique(batch)"), ""),
        Right("""
        def train_epoch(X, labels, layers, lr, batches, weight_decay=0.0):
            layers = [(W.copy(), b.copy()) for W, b in layers]
            for rows in batches:
                for (W, b), (dW, db) in zip(layers, loss_and_gradients(X[rows], labels[rows], layers)[1]):
                    W -= lr * (dW + weight_decay * W)
                    b -= lr * db
            return layers
        """),
        Right("""
        from functools import reduce

        def train_epoch(X, labels, layers, lr, batches, weight_decay=0.0):
            def step(net, rows):
                return sgd_step(net, loss_and_gradients(X[rows], labels[rows], net)[1], lr, weight_decay)

            return reduce(step, batches, layers)
        """),
        Wrong(epoch(step="new, grads, lr"), "weight decay"),
        Wrong(epoch(at="layers", step="layers, grads, lr, weight_decay"), "last batch"),
        Wrong(epoch(over="batches[:1]"), "first batch"),
        Wrong(epoch(rows=":"), "all the data"),
        Wrong(epoch(at="layers"), "starting layers"),
        Wrong(epoch(over="batches[::-1]"), ""),
        Wrong(epoch(over="batches[:100]"), ""),
        Wrong(epoch(step="new, [(dW.clip(-50, 50), db) for dW, db in grads], lr, weight_decay"), ""),
    ],
    "train_network": [
        Right(loop()),
        Right(loop(order="np.argsort(rng.random(n))")),
        Right(loop("order = np.arange(n)", "rng.shuffle(order) or order")),
        Wrong(loop(decay="0"), "weight decay"),
        Wrong(loop(start="layers"), "Only one of your epochs"),
        Wrong(loop("once = rng.permutation(n)", "once"), "shuffle once"),
        Wrong(loop(stop="n - batch_size + 1"), "short last batch"),
        Wrong(loop(order="np.random.permutation(n)"), "ignore the generator"),
        Wrong(loop(order="np.arange(n)"), "do not shuffle"),
        Wrong(loop("rng = np.random.default_rng(1)"), "same result on every"),
        Wrong(loop("batch_size = -(-n // -(-n // batch_size))"), "even out"),
        Wrong(loop(order="np.roll(np.arange(n), rng.integers(n))"), ""),
        Wrong(SWAPS + loop(order="swapped(n, rng, 0)"), ""),
        Right(SWAPS + loop(order="swapped(n, rng, 1)")),
        Wrong(loop("batch_size = n"), "on all the data"),
        Wrong(loop(stop="1"), ""),
        Wrong(loop("epochs += 1"), ""),
        Wrong(loop("epochs -= 1"), "one epoch too few"),
        Wrong(loop().replace("return new", "return layers"), "starting layers"),
        Wrong(loop().replace(", lr, batches", ", lr / (1 + (_ >= 5)), batches"), "later ones", loses=1),
        Wrong(loop().replace(", lr, batches", ", lr / 2 ** (_ // 100), batches"), "later ones", loses=1),
        Wrong(loop("epochs = min(epochs, 200)"), "later ones", loses=1),
        Wrong(
            CACHE
            + textwrap.dedent(loop(order="kept[n] if n in kept else kept.setdefault(n, rng.permutation(n))")),
            "keeps state",
        ),
        Wrong(loop("batch_size = min(batch_size, 64)"), ""),
        Wrong(loop("epochs = epochs if loss_and_gradients(X, labels, layers)[0] > 1e-3 else 1"), ""),
    ],
    "predict_classes": [
        Right(predict("return softmax(mlp_forward(X, layers)).argmax(-1)")),
        Right(predict("return [z.index(max(z)) for z in mlp_forward(X, layers).tolist()]")),
        Right(predict("return np.argsort(-mlp_forward(X, layers), kind='stable')[:, 0]")),
        Wrong(predict("return mlp_forward(X, layers).max(1)"), "largest logit"),
        Wrong(predict("return mlp_forward(X, layers).argmax(0)"), "down the columns"),
        Wrong(predict("return np.exp(mlp_forward(X, layers)).argmax(1)"), ""),
        Wrong(predict("return relu(mlp_forward(X, layers)).argmax(1)"), ""),
    ],
    "confusion_matrix": [
        Right(confusion("return one_hot(labels, k).T @ one_hot(predicted, k)")),
        Right(confusion("return np.bincount(k * labels + predicted, minlength=k * k).reshape(k, k)")),
        Right(confusion("return [[sum(predicted[labels == i] == j) for j in range(k)] for i in range(k)]")),
        Wrong(confusion("return one_hot(predicted, k).T @ one_hot(labels, k)"), "rows are the predictions"),
        Wrong(confusion("C = np.zeros((k, k))", "C[labels, predicted] += 1", "return C"), "only once"),
        Wrong(confusion("return np.uint8(one_hot(labels, k)).T @ np.uint8(one_hot(predicted, k))"), ""),
        Wrong(confusion("return np.diag(np.bincount(labels, minlength=k))"), ""),
        Right(confusion("return np.histogram2d(labels, predicted, bins=np.arange(k + 1))[0]")),
        Right(confusion("return np.histogram2d(labels, predicted, bins=k, range=[[0, k], [0, k]])[0]")),
        Wrong(confusion("return np.histogram2d(labels, predicted, bins=k)[0]"), ""),
    ],
    "spiral_softmax": [
        *softmax_answers("spiral_softmax"),
        Wrong(class_means("-(W**2).sum(1) / 2"), "Your model", loses=2),
        Wrong(class_means("np.zeros(2)"), "Your model", loses=2),
    ],
    "fashion_softmax": softmax_answers("fashion_softmax"),
    "spiral_mlp": [
        Right(trainer("spiral_mlp", [32, 32], 0.2, 150, 64)),
        Right(trainer("spiral_mlp", [24, 24, 24], 0.05, 150, 32)),
        Right(with_momentum("spiral_mlp", [32, 32], 0.05, 150)),
        *mlp_answers("spiral_mlp"),
        Wrong(last_layer_only("spiral_mlp", [64, 64]), "never trained", loses=4),
        Wrong(last_layer_only("spiral_mlp", [64], "rng.normal(size=64)"), "never trained", loses=4),
        Wrong(trainer("spiral_mlp", [2], 0.05, 20, 64), "underfits"),
    ],
    "fashion_mlp": [
        Right(trainer("fashion_mlp", [32], 0.1, 20, 32)),
        Right(trainer("fashion_mlp", [32, 32], 0.05, 20, 32)),
        Right(with_momentum("fashion_mlp", [32], 0.05, 15)),
        *mlp_answers("fashion_mlp"),
        Wrong(last_layer_only("fashion_mlp", [32]), "never trained", loses=4),
        Wrong(trainer("fashion_mlp", [32], 0.02, 4, 32), "underfits"),
    ],
    "why_spirals_defeat_a_line": typed("why_spirals_defeat_a_line", '"c"', '"A"', "convex"),
    "spiral_remedies": typed("spiral_remedies", '("e", "b")', '"A, B, E"', "one affine layer"),
    "loss_of_no_opinion": typed("loss_of_no_opinion", '"2,30"', "3.32", "bits"),
    "noisy_mlp": [
        Right(trainer("noisy_mlp", [64], 0.02, 30, 32, decay=0.1)),
        Right(trainer("noisy_mlp", [128], 0.02, 12, 32)),
        Right(trainer("noisy_mlp", [48, 48], 0.02, 50, 32, decay=0.04)),
        *mlp_answers("noisy_mlp"),
        Wrong(trainer("noisy_mlp", [64], 0.1, 50, 32), "overfits", loses=4),
        Wrong(trainer("noisy_mlp", [32], 0.02, 20, 32, decay=0.35), "underfits"),
    ],
    "why_features_suffice": typed("why_features_suffice", '"b"', '"A"', "just as many units"),
    "permuted_pixels": typed("permuted_pixels", '"D"', '"B"', "loses nothing"),
    "why_patterns_come_first": typed("why_patterns_come_first", '"a"', '"D"', "larger loss"),
}
