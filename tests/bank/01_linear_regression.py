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


def kept_order(make, each_call="pass"):
    return f"""
        def minibatches(n, size, rng, kept={{}}):
            if n not in kept:
                kept[n] = {make}
            {each_call}
            return [kept[n][i : i + size].copy() for i in range(0, n, size)]
        """


def scaled(result):
    return f"def standardise(X, T):\n    m, s = T.mean(axis=0), T.std(axis=0)\n    return {result}"


def rmse(result, fit="X_train, y_train", on="X_test, y_test"):
    return f"""
        def held_out_rmse(X_train, y_train, X_test, y_test):
            X, y = {on}
            r = predict(X, *normal_equation({fit})) - y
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
        Right(predict("(X * w).sum(axis=-1) + b")),
        Wrong(predict("np.clip(X @ w + b, -1000, 1000)"), ""),
        Wrong(predict("X @ w + (b or 1)"), ""),
        Wrong(predict("np.squeeze(X @ w + b)"), ""),
        Wrong(predict("(X @ w + b).astype(X.dtype)"), ""),
        Wrong(predict("np.round(X @ w + b, 3)"), ""),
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
        Right(loss("squared", "(np.var(r) + r.mean() ** 2) / 2")),
        Wrong(loss("squared", "np.mean(r[r != 0] ** 2) / 2"), ""),
        Wrong(loss("squared", "r @ r / (2 * max(n - 1, 1))"), ""),
        Wrong(loss("squared", "np.mean(np.clip(r, -100, 100) ** 2) / 2"), ""),
        Wrong(loss("squared", "np.mean([e * e for e in set(r)]) / 2"), ""),
        Wrong(loss("squared", "np.mean([np.mean(r[i : i + 64] ** 2) for i in range(0, n, 64)]) / 2"), ""),
        Wrong(loss("squared", "r.var() / 2"), "variance"),
        Wrong(loss("squared", "(y_hat @ y_hat - y @ y) / (2 * n)"), "subtract the squares"),
    ],
    "absolute_loss": [
        Right(loss("absolute", "np.linalg.norm(r, 1) / n")),
        Right(loss("absolute", "sum(map(abs, r)) / n")),
        Right(loss("absolute", "np.sign(r) @ r / n")),
        Wrong(loss("absolute", "abs(r).sum()"), "instead of averaging"),
        Wrong(loss("absolute", "abs(r.mean())"), "after averaging"),
        Wrong(loss("absolute", "0.5 * abs(r).mean()"), "halve"),
        Wrong(loss("absolute", "abs(r).max()"), ""),
        Wrong(loss("absolute", "np.mean(np.sqrt(r**2 + 1e-6))"), ""),
        Wrong(loss("absolute", "np.mean(r**2 / abs(r))"), ""),
        Wrong(loss("absolute", "np.mean(abs(abs(y_hat) - abs(y)))"), ""),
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
        Right(gradient("np.average(X * r[:, None], axis=0), np.float64(r.sum() / n)")),
        Wrong(gradient("np.clip(r @ X / n, -1000, 1000), r.mean()"), ""),
        Wrong(gradient("r @ X / n + 1e-4 * w, r.mean()"), ""),
        Wrong(gradient("X.mean(axis=0) * r.mean(), r.mean()"), ""),
        Wrong(gradient("np.squeeze(r @ X / n), r.mean()"), ""),
        Wrong(gradient("(r @ X / n).astype(X.dtype), r.mean()"), ""),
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
        Wrong(normal("np.linalg.solve(A.T @ A + 1e-3 * np.eye(len(t)), A.T @ y)[:-1], t[-1]"), "shrunk"),
        Right(normal("(t := np.linalg.pinv(A.T @ A) @ A.T @ y)[:-1], t[-1]")),
        Right(normal("(t := np.linalg.solve((QR := np.linalg.qr(A))[1], QR[0].T @ y))[:-1], t[-1]")),
        Right(normal("(t := np.linalg.lstsq(np.float32(A), np.float32(y))[0])[:-1], t[-1]")),
        Wrong(
            normal("(t := np.linalg.solve(A.T @ A + 1e-8 * np.eye(len(t)), A.T @ y))[:-1], t[-1]"), "shrunk"
        ),
        Wrong(normal("np.round(t[:-1], 3), round(t[-1], 3)"), ""),
        Wrong(normal("t[:-1].squeeze(), t[-1]"), ""),
    ],
    "minibatches": [
        Wrong(swaps("rng.integers(n)"), ""),
        Wrong(batches("np.argsort(rng.integers(n, size=n), kind='stable')"), ""),
        Wrong(batches(cut="[np.sort(order[i : i + size]) for i in range(0, n, size)]"), "sort the indices"),
        Right(batches("np.argsort(rng.random(n))", "np.split(order, range(size, n, size))")),
        Right(batches("rng.choice(n, n, replace=False)[::-1]")),
        Right(batches("rng.spawn(1)[0].permutation(n).astype(np.uint32)")),
        Right(swaps("rng.integers(i + 1)")),
        Wrong(batches(cut="order[: n - n % size].reshape(-1, size)"), "drop the short last batch", loses=1),
        Wrong(batches(cut="np.resize(order, (-(-n // size), size))"), "with repeats", loses=1),
        Wrong(batches(cut="np.split(order, range(size, n - size + 1, size))"), "merge the short last"),
        Wrong(batches(cut="np.split(order, range(size, n, size))[::-1]"), "comes first"),
        Wrong(batches(cut="np.array_split(order, np.ceil(n / size))"), "even out"),
        Wrong(batches(cut="np.array_split(order, max(1, n // size))"), "even out"),
        Wrong(batches(cut="np.array_split(order, size)"), "number of batches"),
        Wrong(batches(cut="[order[k * size :][:size] for k in range(n // size + 1)]"), "empty last batch"),
        Wrong(batches("rng.choice(n, n)"), "with replacement"),
        Wrong(batches("np.arange(n)"), "do not shuffle"),
        Wrong(batches("np.random.permutation(n)"), "different batches", loses=0.5),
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
        Right(batches("sorted(range(n), key=lambda _: rng.random())")),
        Right(batches("np.random.default_rng(rng.integers(2**63)).permutation(n)")),
        Wrong(kept_order("rng.permutation(n)"), "keep state"),
        Wrong(kept_order("np.arange(n)", "rng.shuffle(kept[n])"), "keep state"),
        Wrong(batches("np.r_[rng.permutation(n - n % size), np.arange(n - n % size, n)]"), ""),
        Wrong(batches("np.random.default_rng(rng.integers(10)).permutation(n)"), ""),
        Wrong(
            batches("p[::-1] if (np.diff(p := rng.permutation(n)) > 0).all() else p"),
            "",
        ),
        Wrong(batches(cut="[order[k : k + size] for k in range(-(-n // size))]"), ""),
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
        Wrong(epoch(divisor="len(batches[0])"), "by the full batch size", loses=1),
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
        Wrong(epoch(step="w, b = w - lr * np.clip(dw, -100, 100), b - lr * db"), ""),
        Wrong(epoch(step="w, b, lr = w - lr * dw, b - lr * db, lr / 2 if k % 10 == 9 else lr"), ""),
        Wrong(epoch(step="w, b = w - min(lr, 1) * dw, b - min(lr, 1) * db"), ""),
        Wrong(epoch(over="[i for i in batches if len(i) > 1]"), ""),
        Wrong(epoch(over="sorted(batches, key=min)"), ""),
        Wrong(epoch(step="w, b = w - lr * dw, b - lr * db\n                if not r.any(): break"), ""),
        Wrong(epoch(step="w, b = w - lr * (dw + 1e-3 * w), b - lr * db"), ""),
        Wrong(epoch(over="[[j] for batch in batches for j in batch]"), "after every example"),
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
        Wrong(nll("-np.log(density + 1e-12).sum()"), "underflows", loses=0.5),
        Wrong(nll("n / 2 * np.log10(2 * np.pi * s**2) + squares / (2 * s**2)"), ""),
        Wrong(nll("n * np.log(max(s, 0.01) * np.sqrt(2 * np.pi)) + squares / (2 * s * s)"), "", loses=0.5),
        Wrong(nll("abs(n * np.log(s * np.sqrt(2 * np.pi)) + squares / (2 * s * s))"), ""),
        Wrong(nll("n * np.log(s * np.sqrt(2 * 3.14)) + squares / (2 * s * s)"), ""),
        Wrong(nll("sum(np.log(2 * np.pi * s**2) / 2 + np.minimum(((y - y_hat) / s) ** 2 / 2, 500))"), ""),
    ],
    "best_constant_prediction": [
        Right("best_constant_prediction = 35 / 5"),
        Wrong("best_constant_prediction = 3", "median"),
    ],
    "least_squares_facts": [
        Right("least_squares_facts = ['d', 'a']"),
        Wrong("least_squares_facts = 'ACD'", "convex"),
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
    "standardise": [
        Right(scaled("[(x - m) / s for x in X]")),
        Right(scaled("X / s - m / s")),
        Right(scaled("np.float32(X - m) / np.sqrt(np.mean((T - m) ** 2, axis=0))")),
        Right(scaled("(X - m) / np.where(s == 0, 1, s)")),
        Wrong(scaled("(X - X.mean(0)) / X.std(0)"), "from X, not from X_train"),
        Wrong(scaled("(X - m) / X.std(0)"), "from X, not from X_train"),
        Wrong(scaled("(X - T.mean()) / T.std()"), "whole table"),
        Wrong(scaled("(X - m) / s**2"), "by the variance"),
        Wrong(scaled("(X - m) / T.std(0, ddof=1)"), "one less"),
        Wrong(scaled("(X - m) / (s + 1e-8)"), ""),
        Wrong(scaled("(X - m) / np.where(np.isclose(s, 0), 1, s)"), ""),
        Wrong(scaled("X - m / s"), ""),
        Wrong(scaled("((X - m) / s).astype(X.dtype)"), ""),
        Wrong(scaled("np.clip((X - m) / s, -10, 10)"), ""),
    ],
    "held_out_rmse": [
        Right(rmse("np.linalg.norm(r) / len(r) ** 0.5")),
        Right(rmse("np.sqrt(2 * squared_loss(r, 0 * r))")),
        Right(rmse("float(sum(e * e for e in r) / len(y)) ** 0.5")),
        Wrong(rmse("np.sqrt(np.mean(r**2))", on="X_train, y_train"), "on the training set"),
        Wrong(
            rmse("np.sqrt(np.mean(r**2))", fit="np.r_[X_train, X], np.r_[y_train, y]"), "test examples too"
        ),
        Wrong(rmse("np.sqrt(squared_loss(r, 0 * r))"), "keeps the half"),
        Wrong(rmse("np.mean(r**2)"), "square root"),
        Wrong(rmse("np.std(r)"), ""),
        Wrong(rmse("np.mean(np.sqrt(r**2))"), ""),
        Wrong(rmse("np.sqrt(r @ r / len(y_train))"), ""),
    ],
    "normal_equation_cost": [
        Right("normal_equation_cost = 'd'"),
        Wrong("normal_equation_cost = 'B'", "each unknown"),
    ],
    "log_age_rmse": [
        Right("log_age_rmse = '6,93 MPa'"),
        Right("""
            train, test = X_train.copy(), X_test.copy()
            train[:, -1], test[:, -1] = np.log10(train[:, -1]), np.log10(test[:, -1])
            log_age_rmse = held_out_rmse(train, y_train, test, y_test)
            """),
        Wrong("log_age_rmse = held_out_rmse(X_train, y_train, X_test, y_test)", "in days"),
        Wrong("log_age_rmse = 6.82", "replace"),
    ],
}
