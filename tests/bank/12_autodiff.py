from tests.bank import Right, Wrong
from tests.bank.writing import writer

undo = writer("unbroadcast(dOut, shape)")
product = writer("multiply_backward(dOut, A, B)")
matmul = writer("matmul_backward(dOut, A, B)")
total = writer("sum_backward(dOut, A, axis=None, keepdims=False)")


def undone(reduce="sum", front="while", stretched="n == 1", keep="True"):
    return undo(
        f"{front} dOut.ndim > len(shape): dOut = dOut.{reduce}(0)",
        "for i, n in enumerate(shape):",
        f"    if {stretched}: dOut = dOut.{reduce}(i, keepdims={keep})",
        "return dOut",
    )


def pair(dA, dB):
    return f"return unbroadcast({dA}, A.shape), unbroadcast({dB}, B.shape)"


def quotient(dA="dOut / B", dB="-dOut * A / (B * B)"):
    return writer("divide_backward(dOut, A, B)")(pair(dA, dB))


def depth_first(new="node not in order", result="order", parents="parents_of(node)"):
    return f"""
    def topological_order(output, parents_of):
        order = []
        def visit(node):
            if {new}:
                for parent in {parents}:
                    visit(parent)
                order.append(node)
        visit(output)
        return {result}
    """


def breadth_first(again):
    return f"""
    def topological_order(output, parents_of):
        order, queue = [], [output]
        while queue:
            node = queue.pop(0)
            if node in order:
                {again}
            order.append(node)
            queue += parents_of(node)
        return order[::-1]
    """


def engine(
    hand="grads[p] = grads[p] + g if p in grads else g",
    result="grads.get(t, 0 * t.value)",
    order="list(topological_order(out, lambda t: t.parents))[::-1]",
    shares="zip(node.parents, parent_gradients(node, grads[node]))",
):
    return f"""
    def value_and_gradients(f, arrays):
        leaves = list(map(Tensor, arrays))
        out = f(*leaves)
        grads = {{out: np.array(1.0)}}
        for node in {order}:
            for p, g in {shares}:
                {hand}
        return out.value, tuple({result} for t in leaves)
    """


def difference(result="(at(h) - at(-h)) / (2 * h)", moved="A + t * V", h="1e-5"):
    return f"""
    def directional_difference(f, arrays, directions, h={h}):
        def at(t):
            return f(*(Tensor({moved}) for A, V in zip(arrays, directions))).value
        return {result}
    """


def network(
    skip="H", shift="Z.value.max(1)[:, None]", mean="/ len(X)", classes="Z.value.shape[1]", on="> 0", eps="0"
):
    return f"""
    def skip_network_gradients(X, labels, parameters):
        def relu(T):
            return (T.value {on}) * T
        def loss(W1, b1, W2, b2, W3, b3):
            H = relu(X @ W1.T + b1)
            Z = (relu(H @ W2.T + b2) + {skip}) @ W3.T + b3
            Z = Z - {shift}
            return ((Z.exp().sum(1) + {eps}).log().sum() - (Z * np.eye({classes})[labels]).sum()) {mean}
        return value_and_gradients(loss, parameters)
    """


def descent(at="new", step="P - lr * G", steps="steps", rows=":"):
    return f"""
    def train_skip_network(X, labels, parameters, lr, steps):
        new = [P.copy() for P in parameters]
        for i in range({steps}):
            new = [{step} for P, G in zip(new, skip_network_gradients(X[{rows}], labels[{rows}], {at})[1])]
        return new
    """


STOPS_WHEN_THE_LOSS_RISES = """
    def train_skip_network(X, labels, parameters, lr, steps):
        last = np.inf
        for _ in range(steps):
            loss, gradients = skip_network_gradients(X, labels, parameters)
            if loss > last:
                break
            parameters, last = [P - lr * G for P, G in zip(parameters, gradients)], loss
        return parameters
"""


def typed(name, right, wrong, named):
    return [Right(f"{name} = {right}"), Wrong(f"{name} = {wrong}", named)]


def queued(joins):
    hand = f"queue += [p] if {joins} else []; grads[p] = grads.get(p, 0) + g"
    return engine(hand, order="(queue := [out])")


ANSWERS = {
    "unbroadcast": [
        Right(undone()),
        Right(
            undo(
                "padded = (1,) * (dOut.ndim - len(shape)) + tuple(shape)",
                "return dOut.sum(tuple(i for i, n in enumerate(padded) if n != dOut.shape[i])).reshape(shape)",
            )
        ),
        Right(
            undo(
                "origin = np.broadcast_to(np.arange(np.prod(shape, dtype=int)).reshape(shape), dOut.shape)",
                "return np.bincount(origin.ravel(), dOut.ravel()).reshape(shape)",
            )
        ),
        Wrong(undone(reduce="mean"), "average over the copies"),
        Wrong(undone(stretched="False"), "stretched from length 1"),
        Wrong(undone(front="if"), ""),
        Wrong(undone(keep="False"), ""),
        Wrong(undone(stretched="n == 1 and i == shape.index(1)"), ""),
        Wrong(undone(stretched="n == 1 and i < 2"), ""),
    ],
    "multiply_backward": [
        Right(product(pair("B * dOut", "A * dOut"))),
        Wrong(product("dOut = dOut * (1 + np.array_equal(A, B))", pair("B * dOut", "A * dOut")), ""),
        Right(product("return [add_backward(dOut * B, A, B)[0], add_backward(dOut * A, A, B)[1]]")),
        Right(product("return (unbroadcast(np.asarray(dOut * Q), P.shape) for P, Q in [(A, B), (B, A)])")),
        Wrong(product("return dOut * B, dOut * A"), "undo the broadcasting"),
        Wrong(product(pair("dOut * A", "dOut * B")), "made from A"),
        Wrong(product("return unbroadcast(dOut, A.shape) * B, unbroadcast(dOut, B.shape) * A"), "before you"),
        Wrong(product("return dOut * B, unbroadcast(dOut * A, B.shape)"), ""),
        Wrong(product(pair("dOut * (A * B) / A", "dOut * (A * B) / B")), ""),
    ],
    "divide_backward": [
        Right(quotient()),
        Right(quotient("dOut * B**-1", "-(dOut / B) * (A / B)")),
        Right(
            writer("divide_backward(dOut, A, B)")(
                "a, r = multiply_backward(dOut, A, 1 / B)", "return a, -r / B**2"
            )
        ),
        Wrong(
            writer("divide_backward(dOut, A, B)")("return dOut / B, -dOut * A / B**2"),
            "undo the broadcasting",
        ),
        Wrong(quotient(dB="dOut * A / B**2"), "wrong sign"),
        Wrong(quotient(dB="-dOut * A / B"), "only once"),
        Wrong(quotient(dB="-dOut * A / (B**2 + 1e-12)"), ""),
        Wrong(quotient(dB="-dOut * A / np.maximum(B**2, 1e-12)"), ""),
        Wrong(quotient(dB="-dOut * A / (B * abs(B))"), ""),
    ],
    "matmul_backward": [
        Right(matmul("return np.einsum('nm,km->nk', dOut, B), np.einsum('nm,nk->km', dOut, A)")),
        Right(matmul("return [(B @ dOut.T).T, (dOut.T @ A).T]")),
        Right(matmul("return np.inner(dOut, B), sum(map(np.outer, A, dOut))")),
        Wrong(matmul("return dOut @ B, dOut.T @ A"), "rule for X @ W.T"),
        Wrong(matmul("return dOut @ B.T, dOut.T @ A"), "dB is transposed"),
        Wrong(matmul("return dOut @ B.T, A.T @ dOut / len(A)"), ""),
    ],
    "sum_backward": [
        Right(total("return np.ones(A.shape) * np.reshape(dOut, A.sum(axis, keepdims=True).shape)")),
        Right(
            total(
                "if axis is None: return np.full(A.shape, dOut.item())",
                "return np.repeat(dOut if keepdims else np.expand_dims(dOut, axis), A.shape[axis], axis)",
            )
        ),
        Right(total("return np.broadcast_to(dOut.reshape(np.sum(A, axis, keepdims=True).shape), A.shape)")),
        Wrong(total("return np.ones_like(A) * dOut"), "do not put back"),
        Wrong(
            total("return np.broadcast_to(dOut if axis is None else np.expand_dims(dOut, axis), A.shape)"),
            "had kept",
        ),
        Wrong(
            total(
                "return np.ones(A.shape) * dOut.reshape(A.sum(axis, keepdims=True).shape) * dOut.size / A.size"
            ),
            "share the gradient out",
        ),
        Wrong(total("return np.ones(A.shape) * (dOut[..., None] if axis and not keepdims else dOut)"), ""),
        Wrong(total("return (A != 0) * dOut.reshape(A.sum(axis, keepdims=True).shape)"), ""),
    ],
    "topological_order": [
        Right(depth_first()),
        Right(depth_first(parents="set(parents_of(node))", result="iter(order)")),
        Right(breadth_first("order.remove(node)")),
        Right("""
        from graphlib import TopologicalSorter

        def topological_order(output, parents_of):
            graph, waiting = {}, [output]
            for node in waiting:
                if node not in graph:
                    graph[node] = parents_of(node)
                    waiting += graph[node]
            return tuple(TopologicalSorter(graph).static_order())
        """),
        Wrong(depth_first(result="order[::-1]"), "starts at the output"),
        Wrong(depth_first(new="True"), "once for each time"),
        Wrong(breadth_first("continue"), ""),
        Wrong(depth_first(result="order[:-1]"), ""),
        Wrong(depth_first(result="sorted(order)"), ""),
        Wrong(depth_first(parents="parents_of(node)[:2]"), ""),
        Wrong(depth_first(new="node and node not in order"), ""),
    ],
    "value_and_gradients": [
        Right(engine()),
        Wrong(engine("grads[p] = grads.get(p, 0) + g * (np.sum(grads[node]) != 0)"), ""),
        Right(engine("grads.setdefault(p, np.zeros(p.value.shape)); grads[p] += g")),
        Right("""
        def value_and_gradients(f, arrays):
            leaves = [Tensor(A) for A in arrays]
            totals = [np.zeros(np.shape(A)) for A in arrays]
            def follow(node, gradient):
                if node in leaves:
                    totals[leaves.index(node)] += gradient
                for parent, share in zip(node.parents, parent_gradients(node, gradient)):
                    follow(parent, share)
            follow(out := f(*leaves), np.ones(()))
            return [out.value.item(), totals]
        """),
        Wrong(engine("grads[p] = g"), "only one of its gradients"),
        Wrong(engine("grads.setdefault(p, g)"), "only one of its gradients"),
        Wrong(engine(result="grads[t]"), "does not depend on"),
        Wrong(engine(result="grads.get(t, 0)"), ""),
        Wrong(engine(shares="dict(zip(node.parents, parent_gradients(node, grads[node]))).items()"), ""),
        Wrong(engine(order="list(topological_order(out, lambda t: t.parents))"), ""),
        Wrong(engine(result="grads.get(t, 0 * t.value).astype(arrays[0].dtype)"), ""),
        Wrong(queued("p not in grads"), "before all of its uses"),
        Wrong(queued("True"), "more than once"),
        Wrong(engine("grads[p] = np.clip(grads.get(p, 0) + g, -1e3, 1e3)"), ""),
    ],
    "directional_difference": [
        Right(difference()),
        Right(difference("0.5 * at(h) / h - 0.5 * at(-h) / h")),
        Right(difference("np.diff([at(-h), at(h)]).item() / 2 / h", "V * t + A")),
        Wrong(difference("(at(h) - at(0)) / h"), "one-sided"),
        Wrong(
            writer("directional_difference(f, arrays, directions, h=1e-5)")(
                "at = lambda i, t: f(*(Tensor(A + t * (i == j) * directions[j]) for j, A in enumerate(arrays)))",
                "return sum(at(i, h).value - at(i, -h).value for i in range(len(arrays))) / (2 * h)",
            ),
            "one array at a time",
        ),
        Wrong(difference("(at(h / 2) - at(-h / 2)) / h"), ""),
        Wrong(difference(moved="A + t * V / np.linalg.norm(V)"), ""),
        Wrong(difference(h="1e-4"), ""),
    ],
    "skip_network_gradients": [
        Right(network()),
        Wrong(network(shift="Z.value.mean(1)[:, None]"), ""),
        Right(network(on=">= 0", mean="* (1 / len(labels))")),
        Right(network(shift="np.logaddexp.reduce(Z.value, axis=1, keepdims=True)")),
        Wrong(network(skip="0"), "leave out the skip"),
        Wrong(network(skip="H.value"), "along your skip"),
        Wrong(network(shift="0"), "overflows or underflows"),
        Wrong(network(mean=""), "sum the loss"),
        Wrong(network(shift="Z.value.max()"), ""),
        Wrong(network(shift="Z.value.max()", eps="1e-12"), ""),
        Wrong(network(classes="labels.max() + 1"), ""),
        Wrong(network(skip="X @ W1.T + b1"), ""),
    ],
    "train_skip_network": [
        Right(descent()),
        Wrong(STOPS_WHEN_THE_LOSS_RISES, ""),
        Right(descent(step="np.subtract(P, G * lr, out=P)")),
        Right(descent(rows="::-1")),
        Wrong(descent(at="parameters"), "starting parameters"),
        Wrong(descent(step="P + lr * G"), "uphill"),
        Wrong(descent(steps="max(steps, 1)"), ""),
        Wrong(descent(step="P - lr * G / (1 + i // 10)"), ""),
        Wrong(descent(rows=":64"), ""),
    ],
    "shared_node_gradient": typed("shared_node_gradient", "2 * 13 + 2", "26", "also used directly"),
    "paths_through_doublings": typed("paths_through_doublings", '"1,024"', "20", "edges"),
    "reverse_mode_cost": typed("reverse_mode_cost", '"b"', '"C"', "more memory"),
    "torch_counterparts": typed("torch_counterparts", '["d", "c", "a"]', '"A, E"', "optimiser"),
    "forgotten_zero_grad": typed("forgotten_zero_grad", "12.0", "6", "nothing has cleared"),
}
