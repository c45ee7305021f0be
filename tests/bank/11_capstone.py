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


def trainer(name, hidden, lr, epochs, batch_size, *, start="layers", labels="labels", result="layers"):
    return writer(f"{name}(X, labels, rng)")(
        f"layers = init_layers([X.shape[1], *{hidden}, labels.max() + 1], rng)",
        f"layers = train_network(X, {labels}, {start}, {lr}, {epochs}, {batch_size}, rng)",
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


def softmax_answers(name):
    return [
        Right(trainer(name, [], 0.2, 20, 64)),
        Right(trainer(name, [], 0.5, 100, "len(X) // 4", start="[(0 * W, b) for W, b in layers]")),
        Right(with_momentum(name, [], 0.05, 15)),
        Wrong(trainer(name, [16], 0.1, 3, 64), "has hidden layers"),
        Wrong(trainer(name, [], 1e308, 2, 64), "diverged"),
        Wrong(trainer(name, [], 0.1, 0, 64), ""),
        Wrong(trainer(name, [], 0.1, 0, 64, start="[(0 * W, b) for W, b in layers]"), ""),
        Wrong(trainer(name, [], 0.1, 5, 64, labels="np.sort(labels)"), ""),
        Wrong(trainer(name, [], 0.1, 1, 64, result="layers[0]"), ""),
    ]


def mlp_answers(name):
    disguised = "[(np.eye(X.shape[1]), np.full(X.shape[1], 9)), *((W, b - 9 * W.sum(1)) for W, b in layers)]"
    return [
        Wrong(trainer(name, [], 0.2, 15, 64), "no hidden layer"),
        Wrong(trainer(name, [], 0.2, 15, 64, result=disguised), ""),
        Wrong(trainer(name, [16], 1e9, 2, 64), "diverged"),
        Wrong(trainer(name, [16], 0.1, 3, 64, start="[(0 * W + 0.1, b) for W, b in layers]"), "identical"),
        Wrong(trainer(name, [16], 1e-4, 2, 64), ""),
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
    ],
    "loss_and_gradients": [
        Right(gradient()),
        Right(gradient("np.float32(mlp_forward(X, layers))")),
        Wrong(
            gradient(dZ="(np.exp(Z) / np.exp(Z).sum(1)[:, None] - np.eye(Z.shape[1])[labels]) / len(Z)"), ""
        ),
        Wrong(gradient().replace("cross_entropy(Z, labels)", CLIPPED_LOSS), ""),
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
        Wrong(loop("batch_size = n"), ""),
        Wrong(loop("epochs += 1"), ""),
        Wrong(loop("epochs -= 1"), "one epoch too few"),
        Wrong(loop().replace("return new", "return layers"), "starting layers"),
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
    ],
    "spiral_softmax": softmax_answers("spiral_softmax"),
    "fashion_softmax": softmax_answers("fashion_softmax"),
    "spiral_mlp": [
        Right(trainer("spiral_mlp", [32, 32], 0.2, 150, 64)),
        Right(trainer("spiral_mlp", [16, 16, 16], 0.05, 150, 32)),
        Right(with_momentum("spiral_mlp", [32, 32], 0.1, 150)),
        *mlp_answers("spiral_mlp"),
    ],
    "fashion_mlp": [
        Right(trainer("fashion_mlp", [32], 0.1, 20, 32)),
        Right(trainer("fashion_mlp", [32, 32], 0.05, 20, 32)),
        Right(with_momentum("fashion_mlp", [48], 0.05, 15)),
        *mlp_answers("fashion_mlp"),
    ],
    "steps_in_training": typed("steps_in_training", '"1,260"', "1250", "round within"),
    "why_spirals_defeat_a_line": typed("why_spirals_defeat_a_line", '"c"', '"A"', "convex"),
    "spiral_remedies": typed("spiral_remedies", '("e", "b")', '"A, B, E"', "one affine layer"),
    "fashion_parameter_count": typed("fashion_parameter_count", "197 * 64 + 65 * 10", "13184", "biases"),
    "loss_of_no_opinion": typed("loss_of_no_opinion", '"2,30"', "3.32", "bits"),
    "tuned_validation_score": typed("tuned_validation_score", '" a "', '"B"', "luckiest"),
}
