from tests.bank import Right, Wrong


def predict(result):
    return f"def predict(X, w, b): return {result}"


def loss(kind, result):
    return f"def {kind}_loss(y_hat, y):\n    r, n = y_hat - y, len(y)\n    return {result}"


def gradient(result, residuals="predict(X, w, b) - y"):
    return f"def squared_loss_gradient(X, y, w, b):\n    r, n = {residuals}, len(y)\n    return {result}"


def normal(result, columns="X, np.ones(len(y))"):
    return f"""
        def normal_equation(X, y):
            A = np.column_stack([{columns}])
            t = np.linalg.inv(A.T @ A) @ A.T @ y
            return {result}
        """


def batches(order="rng.permutation(n)", cut="[order[i : i + size] for i in range(0, n, size)]"):
    return f"def minibatches(n, size, rng):\n    order = {order}\n    return {cut}"


def swaps(partner):
    return f"""
        def minibatches(n, batch_size, rng):
            order = list(range(n))
            for i in range(n - 1, 0, -1):
                j = {partner}
                order[i], order[j] = order[j], order[i]
            while order:
                yield order[:batch_size]
                order = order[batch_size:]
        """


def epoch(over="batches", rows="i", divisor="len(i)", at="w, b", step="w, b = w - lr * dw, b - lr * db"):
    return f"""
        def sgd_epoch(X, y, w, b, lr, batches):
            w0, b0 = w, b
            for k, i in enumerate({over}):
                r = predict(X[{rows}], {at}) - y[{rows}]
                dw, db = r @ X[{rows}] / {divisor}, r.sum() / {divisor}
                {step}
            return w, b
        """


def nll(result):
    return f"""
        def gaussian_nll(y_hat, y, s):
            n, squares = len(y), np.dot(y - y_hat, y - y_hat)
            density = np.exp(-0.5 * ((y - y_hat) / s) ** 2) / (s * np.sqrt(2 * np.pi))
            return {result}
        """


ANSWERS = {
    "predict": [
        Right(predict("np.float32(X) @ np.float32(w) + np.float32(b)")),
        Right(predict("np.einsum('nd,d->n', X, w) + b")),
        Right(predict("[sum(x * w) + b for x in X]")),
        Right(predict("np.c_[X, np.ones(len(X))] @ np.r_[w, b]")),
        Wrong(predict("X.dot(w)"), "leave out the bias"),
        Wrong(predict("w * X + b"), "never add up"),
        Wrong(predict("np.sum(w * X + b, axis=1)"), "once for each feature"),
        Wrong(predict("np.dot(w, X) + b"), "as columns"),
        Wrong(predict("X @ w.reshape(-1, 1) + b"), "a column"),
        Wrong(predict("X @ w - b"), ""),
    ],
    "squared_loss": [
        Right(loss("squared", "r @ r / (2 * n)")),
        Right(loss("squared", "float(sum(0.5 * e * e for e in r) / n)")),
        Right(loss("squared", "np.linalg.norm(r) ** 2 / 2 / n")),
        Wrong(loss("squared", "np.square(r).mean()"), "leave out the half"),
        Wrong(loss("squared", "0.5 * r @ r"), "instead of averaging"),
        Wrong(loss("squared", "r @ r"), "neither the mean"),
        Wrong(loss("squared", "1 / 2 * n * sum(r**2)"), "multiply by n"),
        Wrong(loss("squared", "0.5 * r.mean() ** 2"), "square after"),
        Wrong(loss("squared", "0.5 * r**2"), "for each example"),
        Wrong(loss("squared", "np.median(r**2) / 2"), ""),
    ],
    "absolute_loss": [
        Right(loss("absolute", "np.linalg.norm(r, 1) / n")),
        Right(loss("absolute", "sum(map(abs, r)) / n")),
        Right(loss("absolute", "np.sign(r) @ r / n")),
        Wrong(loss("absolute", "abs(r).sum()"), "instead of averaging"),
        Wrong(loss("absolute", "abs(r.mean())"), "after averaging"),
        Wrong(loss("absolute", "0.5 * abs(r).mean()"), "halve"),
        Wrong(loss("absolute", "abs(r).max()"), ""),
    ],
    "squared_loss_gradient": [
        Right(gradient("np.float32(X.T) @ r / n, r.mean()", "np.float32(X @ w + b - y)")),
        Right(gradient("[np.einsum('n,nd->d', r, X) / n, float(sum(r)) / n]")),
        Right(gradient("(r[:, None] * X).mean(axis=0), r.mean()")),
        Right(gradient("[-sum(column * r) / n for column in X.T], -r.mean()", "y - X @ w - b")),
        Wrong(gradient("r @ X, sum(r)"), "1/n"),
        Wrong(gradient("r @ X / n, sum(r)"), "sum db"),
        Wrong(gradient("r @ X, r.mean()"), "sum dw"),
        Wrong(gradient("2 / n * r @ X, 2 * r.mean()"), "twice"),
        Wrong(gradient("r @ X / n, r.mean()", "y - predict(X, w, b)"), "opposite sign"),
        Wrong(gradient("r @ X / n, r.mean()", "X @ w - y"), "leave out the bias"),
        Wrong(gradient("X @ r / n, r.mean()"), "without transposing"),
        Wrong(gradient("r @ X / n, r / n"), "one entry for each example"),
        Wrong(gradient("r @ X / len(w), r.mean()"), ""),
    ],
    "normal_equation": [
        Right(normal("t[1:], t[0]", "np.ones(len(y)), X")),
        Right(normal("list((np.linalg.pinv(A) @ y)[:-1]), np.linalg.lstsq(A, y)[0][-1]")),
        Right(normal("t, y.mean() - X.mean(axis=0) @ t", "X - X.mean(axis=0)")),
        Wrong(normal("t, 0", "X"), "no bias"),
        Wrong(normal("t, y.mean()", "X"), "no bias"),
        Wrong(normal("t, (y - X @ t).mean()", "X"), "no bias"),
        Wrong(normal("t, y.mean()", "X - X.mean(axis=0)"), "just the mean target"),
        Wrong(normal("t[1:], t[0]"), "wrong end"),
        Wrong(normal("t[:-1], t[-1]", "np.ones(len(y)), X"), "wrong end"),
        Wrong(normal("t[-1], t[:-1]"), "bias first"),
        Wrong(normal("t"), "one vector"),
        Wrong(normal("np.linalg.solve(A.T @ A + 1e-3 * np.eye(len(t)), A.T @ y)[:-1], t[-1]"), ""),
    ],
    "minibatches": [
        Wrong(swaps("rng.integers(n)"), ""),
        Wrong(batches("np.argsort(rng.integers(n, size=n), kind='stable')"), ""),
        Wrong(batches(cut="[np.sort(order[i : i + size]) for i in range(0, n, size)]"), "sort the indices"),
        Right(batches("np.argsort(rng.random(n))", "np.split(order, range(size, n, size))")),
        Right(batches("rng.choice(n, n, replace=False)[::-1]")),
        Right(batches("rng.spawn(1)[0].permutation(n).astype(np.uint32)")),
        Right(swaps("rng.integers(i + 1)")),
        Wrong(batches(cut="order[: n - n % size].reshape(-1, size)"), "drop the short last batch"),
        Wrong(batches(cut="np.resize(order, (-(-n // size), size))"), "with repeats"),
        Wrong(batches(cut="np.split(order, range(size, n - size + 1, size))"), "merge the short last"),
        Wrong(batches(cut="np.split(order, range(size, n, size))[::-1]"), "comes first"),
        Wrong(batches(cut="np.array_split(order, np.ceil(n / size))"), "even out"),
        Wrong(batches(cut="np.array_split(order, max(1, n // size))"), "even out"),
        Wrong(batches(cut="np.array_split(order, size)"), "number of batches"),
        Wrong(batches(cut="[order[k * size :][:size] for k in range(n // size + 1)]"), "empty last batch"),
        Wrong(batches("rng.choice(n, n)"), "with replacement"),
        Wrong(batches("np.arange(n)"), "do not shuffle"),
        Wrong(batches("np.random.permutation(n)"), "generator that is passed in"),
        Wrong(batches("np.random.default_rng(0).permutation(n)"), "same order every time"),
        Wrong(
            batches(cut="[i + rng.permutation(min(size, n - i)) for i in range(0, n, size)]"), "after cutting"
        ),
        Wrong(batches("np.roll(np.arange(n), 2 * rng.integers(n) + 1)"), ""),
        Wrong(batches("np.r_[0, 1 + rng.permutation(n - 1)]"), ""),
        Wrong(batches("rng.permutation(n) + 1"), ""),
        Wrong(batches("rng.permutation(n) * 1.0"), ""),
        Wrong(batches(cut="order"), ""),
        Wrong(swaps("rng.integers(i)"), ""),
    ],
    "sgd_epoch": [
        Right(epoch(step="w, b = np.float32(w - lr * dw), np.float32(b - lr * db)")),
        Right(epoch()),
        Right(epoch(step="w = w.copy(); w -= lr * dw; b -= lr * db; print(k, w)")),
        Right("""
            def sgd_epoch(X, y, w, b, lr, batches):
                theta = np.append(w, b)
                for batch in batches:
                    rows = [(np.append(X[i], 1), y[i]) for i in batch]
                    theta -= lr * np.mean([(a @ theta - target) * a for a, target in rows], axis=0)
                return [theta[:-1], theta[-1]]
            """),
        Wrong(epoch(over="batches[: len(X) // len(batches[0])]"), "skip the short last batch"),
        Wrong(epoch(divisor="len(batches[0])"), "by the full batch size"),
        Wrong(epoch(over="batches[:-1]"), "before the last batch"),
        Wrong(epoch(divisor="len(y)"), "size of the whole data set"),
        Wrong(epoch(divisor="1"), "instead of averaging"),
        Wrong(epoch(divisor="len(i) ** 2"), "batch size twice"),
        Wrong(epoch(divisor="len(i) * 2"), "twice too large"),
        Wrong(epoch(step="w, b = w + lr * dw, b + lr * db"), "uphill"),
        Wrong(epoch(step="return w - lr * dw, b - lr * db"), "after the first batch"),
        Wrong(epoch(at="w0, b0", step="w, b = w0 - lr * dw, b0 - lr * db"), "Only the last batch"),
        Wrong(epoch(rows=":", divisor="len(y)"), "whole data set in every step"),
        Wrong(epoch(rows="k * len(batches[0]) + np.arange(len(i))"), "stored order"),
        Wrong(epoch(at="w0, b0"), "starting point"),
        Wrong(epoch(step="w = w - lr * dw"), "never update the bias"),
        Wrong(epoch(step="w = w - lr * dw; b -= lr * np.mean(X[i] @ w + b - y[i])"), "already moved"),
        Wrong(epoch(step="w -= lr * dw; b -= lr * db"), "changes its arguments"),
        Wrong(epoch(over="batches[::-1]"), ""),
    ],
    "gaussian_nll": [
        Wrong(nll("squares / (2 * s**2 + 1e-8) + n / 2 * np.log(2 * np.pi * s**2 + 1e-8)"), ""),
        Wrong(nll("squares / (2 * s**2) + np.log(np.sqrt(2 * np.pi * s**2) ** n)"), ""),
        Right(nll("n * np.log(s * np.sqrt(2 * np.pi)) + squares / (2 * s * s)")),
        Right(nll("sum(0.9189 + np.log(s) + ((a - b) / s) ** 2 / 2 for a, b in zip(y, y_hat))")),
        Right(nll("n * (squared_loss(y_hat, y) / s**2 + np.log(2 * np.pi * s**2) / 2)")),
        Wrong(nll("squares / (2 * s**2)"), "part of the constant"),
        Wrong(nll("n * np.log(s) + squares / (2 * s**2)"), "part of the constant"),
        Wrong(nll("np.log(2 * np.pi * s**2) / 2 + squares / (2 * s**2)"), "only once"),
        Wrong(nll("np.log(2 * np.pi * s**2) / 2 + squares / (2 * n * s**2)"), "instead of summing"),
        Wrong(nll("n / 2 * np.log(2 * np.pi * s) + squares / (2 * s)"), "as the variance"),
        Wrong(nll("n / 2 * np.log(2 * np.pi * s) + squares / (2 * s**2)"), "needs sigma squared"),
        Wrong(nll("n / 2 * np.log(2 * np.pi * s**2) + squares / 2 * s**2"), "multiply by the variance"),
        Wrong(nll("np.log(density).sum()"), "not its negative"),
        Wrong(nll("-np.log(density).sum()"), "underflows"),
        Wrong(nll("-np.log(density.prod())"), "underflows"),
        Wrong(nll("-np.log(density + 1e-12).sum()"), "underflows"),
        Wrong(nll("n / 2 * np.log10(2 * np.pi * s**2) + squares / (2 * s**2)"), ""),
    ],
    "best_constant_prediction": [
        Right("best_constant_prediction = 35 / 5"),
        Wrong("best_constant_prediction = 3", "median"),
    ],
    "outlier_influence": [Right("outlier_influence = 'c'"), Wrong("outlier_influence = 'B'", "linear")],
    "least_squares_facts": [
        Right("least_squares_facts = ['d', 'a']"),
        Wrong("least_squares_facts = 'ACD'", "convex"),
    ],
    "updates_in_five_epochs": [
        Right("updates_in_five_epochs = '80'"),
        Wrong("updates_in_five_epochs = 75", "short last batch"),
    ],
    "batch_size_tradeoff": [
        Right("batch_size_tradeoff = 'b and c'"),
        Wrong("batch_size_tradeoff = 'CD'", "not a sum"),
    ],
    "largest_stable_rate": [
        Right("largest_stable_rate = '1/2'"),
        Wrong("largest_stable_rate = 0.25", "overshoot"),
    ],
    "why_least_squares": [Right("why_least_squares = ' b '"), Wrong("why_least_squares = 'C'", "features")],
}
