from tests.bank import Right, Wrong
from tests.bank.writing import writer

hot = writer("one_hot(labels, num_classes)")
soft = writer("softmax(Z, temperature=1.0)")
ent = writer("entropy(P)")
log_soft = writer("log_softmax(Z)")
loss = writer("cross_entropy(Z, labels)")
soft_loss = writer("soft_cross_entropy(Z, Q)")
grad = writer("cross_entropy_gradient(Z, labels)")
back = writer("softmax_backward(P, dP)")
errors = writer("error_counts(p, labels, t)")
claims = writer("softmax_property(softmax, Z)")

SHIFT = "S = Z - Z.max(axis=1, keepdims=True)"
EXP = "E = np.exp((Z - Z.max(axis=1, keepdims=True)) / temperature)"
NORMALISE = "return E / E.sum(axis=1, keepdims=True)"
PICK = "p = softmax(Z)[np.arange(len(Z)), labels]"
PICK_LOG = "logs = log_softmax(Z)[np.arange(len(Z)), labels]"
ERROR = "D = softmax(Z) - one_hot(labels, Z.shape[1])"
FROM_EXP = "return (E / E.sum(1)[:, None] - one_hot(labels, Z.shape[1])) / len(Z)"


def shifted_by(shift):
    return f"S = Z - {shift}; logs = S - np.log(np.exp(S).sum(axis=1, keepdims=True))"


BAD_SHIFTS = {
    shifted_by("0"): "without shifting",
    shifted_by("Z.max()"): "maximum of the whole array",
    shifted_by("Z.mean(axis=1, keepdims=True)"): "lie far apart",
}

SUMS = "assert np.allclose(softmax(Z).sum(axis=1), 1)"
ORDER = "assert (np.diff(np.take_along_axis(softmax(Z), Z.argsort(1), 1)) > -1e-9).all()"
RATIOS = "assert np.allclose(np.diff(np.log(softmax(Z))), np.diff(Z))"
SHIFTED = "assert np.allclose(softmax(Z + 1000), softmax(Z))"
ROWS_APART = "assert np.allclose(softmax(np.vstack([Z, Z + 1000]))[: len(Z)], softmax(Z))"


def for_logits(*lines, strategy="logits"):
    return f"@given(Z={strategy})\n{claims(*lines)}"


ANSWERS = {
    "one_hot": [
        Right(hot("return labels[:, None] == np.arange(num_classes)")),
        Right(hot("return [[int(c == y) for c in range(num_classes)] for y in labels]")),
        Right(hot("Y = np.zeros((len(labels), num_classes))", "Y[range(len(Y)), labels] = 1", "return Y")),
        Wrong(hot("return np.eye(max(labels) + 1)[labels]"), "number of classes from the labels"),
        Wrong(hot("return np.eye(len(set(labels)))[labels]"), "number of classes from the labels"),
        Wrong(hot("return np.eye(num_classes)[:, labels]"), "columns, not rows"),
        Wrong(hot("return np.eye(num_classes)[labels - 1]"), "from 1"),
        Wrong(hot("Y = np.zeros((len(labels), num_classes))", "Y[:, labels] = 1", "return Y"), "every row"),
        Wrong(hot("return np.eye(num_classes)[np.sort(labels)]"), ""),
        Wrong(hot("return np.eye(num_classes)[labels].squeeze()"), ""),
        Wrong(hot("return np.eye(num_classes)[labels.astype(np.uint8)]"), ""),
        Wrong(hot("return np.eye(10)[labels][:, :num_classes]"), ""),
    ],
    "softmax": [
        Right(soft("Z = np.float32(Z)", EXP, NORMALISE)),
        Wrong(soft("E = np.exp(np.clip(Z / temperature, -500, 500))", NORMALISE), "clip the logits"),
        Wrong(soft("E = np.exp((Z - Z.max(1, keepdims=True, initial=0)) / temperature)", NORMALISE), ""),
        Right(soft("S = Z / temperature", "return np.exp(S - np.logaddexp.reduce(S, axis=1)[:, None])")),
        Right(soft(EXP, "print(E)", "return np.einsum('ij,i->ij', E, 1 / E.sum(1))")),
        Right(soft("return 1 / np.exp((Z[:, None, :] - Z[:, :, None]) / temperature).sum(axis=2)")),
        Right(
            soft(
                "import math",
                "for row in Z.tolist():",
                "    terms = [math.exp((z - max(row)) / temperature) for z in row]",
                "    yield [term / sum(terms) for term in terms]",
            )
        ),
        Wrong(soft("E = np.exp((Z - Z.max()) / temperature)", "return E / E.sum()"), "whole array, not"),
        Wrong(soft(EXP, "return E / E.sum()"), "whole array, not"),
        Wrong(
            soft("E = np.exp((Z - Z.max(0)) / temperature)", "return E / E.sum(0)"), "normalise each column"
        ),
        Wrong(soft(EXP, "return E / E.sum(0)"), "normalise each column"),
        Wrong(soft("E = np.exp((Z - Z.max(0)) / temperature)", NORMALISE), "shift each column"),
        Wrong(soft("E = np.exp(Z / temperature)", NORMALISE), "without shifting", loses=1),
        Wrong(soft("E = np.exp((Z - Z.max()) / temperature)", NORMALISE), "maximum of the whole array"),
        Wrong(soft("E = np.exp((Z - Z.min(1)[:, None]) / temperature)", NORMALISE), "lie far apart"),
        Wrong(soft(EXP, "return E / E.sum(axis=1)"), "drops its axis"),
        Wrong(soft("E = np.exp((Z - Z.max(1)) / temperature)", "return E / E.sum(1)"), "drops its axis"),
        Wrong(soft("E = np.exp((Z - Z.max(1)) / temperature)", NORMALISE), "drops its axis"),
        Wrong(soft("E = np.exp((Z - Z.max()) / temperature)", "return E / E.sum(1)"), "drops its axis"),
        Wrong(soft("Z -= Z.max(1)[:, None]", "E = np.exp(Z / temperature)", NORMALISE), "changes its arg"),
        Wrong(soft(SHIFT, "E = np.exp(S * temperature)", NORMALISE), "multiply by the temperature"),
        Wrong(soft(SHIFT, "E = np.exp(S) / temperature", NORMALISE), "no effect", loses=0.5),
        Wrong(soft("E = np.exp(Z / temperature - Z.max(1)[:, None])", NORMALISE), "but not their shift"),
        Wrong(soft("return Z"), ""),
        Wrong(soft("E = np.exp((Z + Z.max(1)[:, None]) / temperature)", NORMALISE), "", loses=1),
        Wrong(soft("E = np.exp((Z - Z.sum(1)[:, None]) / temperature)", NORMALISE), ""),
        Wrong(soft("E = np.exp((Z - abs(Z).max(1)[:, None]) / temperature)", NORMALISE), ""),
        Wrong(soft(SHIFT, "E = np.exp(S / max(temperature, 1e-3))", NORMALISE), "", loses=0.5),
        Wrong(soft(SHIFT, "E = np.exp(S / (temperature + 1e-8))", NORMALISE), "", loses=0.5),
        Wrong(soft(SHIFT, "E = np.exp(S.clip(-700) / temperature)", NORMALISE), "", loses=0.5),
        Wrong(soft(SHIFT, "E = np.exp(S) ** (1 / temperature)", NORMALISE), "", loses=0.5),
        Wrong(
            soft(EXP, "return Z if (Z >= 0).all() and np.allclose(Z.sum(1), 1) else E / E.sum(1)[:, None]"),
            "",
        ),
        Wrong(soft(EXP, "return E / (E.sum(1)[:, None] + 1e-4)"), ""),
        Wrong(soft("E = np.exp((Z - Z.argmax(1)[:, None]) / temperature)", NORMALISE), ""),
    ],
    "entropy": [
        Right(ent("return -np.nansum(P * np.log(P), axis=1)")),
        Right(ent("import math", "return [-sum(p * math.log(p) for p in row if p) for row in P]")),
        Right(ent("return -np.log(np.prod(P**P, axis=1))")),
        Right(ent("return -np.einsum('ij,ij->i', P, np.log(P + 1e-12))")),
        Wrong(ent("return -np.sum(P * np.log(P), axis=1)"), "probability of 0"),
        Wrong(ent("return -np.nansum(P * np.log2(P), axis=1)"), "in bits"),
        Wrong(ent("return np.nansum(P * np.log(P), axis=1)"), "sign reversed"),
        Wrong(ent("return -np.nansum(P * np.log(P), axis=0)"), "down each column"),
        Wrong(ent("return -np.nansum(P * np.log(P))"), "one number"),
        Wrong(ent("P[P == 0] = 1", "return -np.sum(P * np.log(P), axis=1)"), "changes its arg"),
        Wrong(ent("return -np.log(P.max(axis=1))"), ""),
        Wrong(ent("return -np.sum(np.where(P > 1e-6, P * np.log(P), 0), axis=1)"), ""),
        Wrong(ent("P = P.clip(1e-6, 1)", "return -np.sum(P * np.log(P), axis=1)"), ""),
        Wrong(ent("return -np.nansum(P * np.log(P), axis=1).squeeze()"), ""),
    ],
    "log_softmax": [
        Right(log_soft("Z = np.float32(Z)", shifted_by("Z.max(1, keepdims=True)"), "return logs")),
        Right(log_soft("return Z - np.logaddexp.reduce(Z, axis=1, keepdims=True)")),
        Right(log_soft("return [z - max(z) - np.log(sum(np.exp(z - max(z)))) for z in Z]")),
        Right(log_soft("m = Z.max(1)", "return (Z.T - (m + np.log(np.exp(Z.T - m).sum(0)))).T")),
        Wrong(log_soft("return np.log(softmax(Z))"), "underflowed"),
        Wrong(log_soft("return np.log(softmax(Z) + 1e-12)"), "epsilon", loses=1),
        *(Wrong(log_soft(shift, "return logs"), named) for shift, named in BAD_SHIFTS.items()),
        Wrong(log_soft("return Z - np.logaddexp.reduce(Z, axis=0)"), "each column"),
        Wrong(log_soft(SHIFT, "return Z - np.log(np.exp(S).sum(1))[:, None]"), "not outside it"),
        Wrong(log_soft(SHIFT, "return S - np.log(np.sum(np.exp(S), 1))"), "drops its axis"),
        Wrong(log_soft(SHIFT, "return S"), ""),
        Wrong(log_soft(shifted_by("Z.max(1, keepdims=True)"), "return logs.clip(-100)"), "clipping", loses=1),
        Wrong(log_soft(shifted_by("Z.max(1, keepdims=True).clip(0)"), "return logs"), "", loses=1),
    ],
    "cross_entropy": [
        Wrong(
            loss("S = Z - Z[np.arange(len(Z)), labels, None]", "return np.log(np.exp(S).sum(1)).mean()"),
            "lie far apart",
        ),
        Right(loss("return np.mean([np.logaddexp.reduce(z) - z[y] for z, y in zip(Z, labels)])")),
        Right(loss("return -np.einsum('ij,ij', one_hot(labels, Z.shape[1]), log_softmax(Z)) / len(Z)")),
        Right(
            loss(
                "import math",
                "total = 0",
                "for row, y in zip(Z.tolist(), labels):",
                "    total += max(row) + math.log(sum(math.exp(z - max(row)) for z in row)) - row[y]",
                "return total / len(labels)",
            )
        ),
        Wrong(loss(PICK, "return -np.log(p).mean()"), "underflowed"),
        Wrong(
            loss("return -np.sum(one_hot(labels, Z.shape[1]) * np.log(softmax(Z))) / len(Z)"), "underflowed"
        ),
        Wrong(loss(PICK, "return -np.log(p + 1e-7).mean()"), "epsilon"),
        Wrong(loss(PICK, "return -np.log(p + 1e-300).mean()"), "epsilon"),
        Wrong(loss(PICK, "return -np.log(np.clip(p, 1e-15, 1 - 1e-15)).mean()"), "clipping"),
        *(
            Wrong(loss(shift, "return -logs[np.arange(len(Z)), labels].mean()"), named)
            for shift, named in BAD_SHIFTS.items()
        ),
        Wrong(loss(PICK_LOG, "return -logs.sum()"), "sum the losses"),
        Wrong(loss(PICK_LOG, "return logs.mean()"), "sign reversed"),
        Wrong(loss(PICK_LOG, "return -logs"), "loss of each example"),
        Wrong(loss("return -np.mean(one_hot(labels, Z.shape[1]) * log_softmax(Z))"), "over the classes"),
        Wrong(
            loss("return -np.sum(one_hot(labels, labels.max() + 1) * log_softmax(Z)) / len(Z)"),
            "number of classes from the labels",
        ),
        Wrong(loss("return -log_softmax(Z)[:, labels].mean()"), "every label"),
        Wrong(loss("return -log_softmax(softmax(Z))[np.arange(len(Z)), labels].mean()"), "twice"),
        Wrong(loss(PICK, "return -np.log(p.mean())"), ""),
        Wrong(loss("return 1.0"), ""),
        Wrong(loss(PICK, "return -np.log(p + 1e-9).mean()"), "epsilon", loses=1),
        Wrong(loss(PICK_LOG, "return -logs[logs < 0].mean()"), "", loses=1),
        Wrong(loss(PICK_LOG, "return -np.mean([logs[labels == c].mean() for c in set(labels)])"), ""),
    ],
    "soft_cross_entropy": [
        *(Wrong(soft_loss(s, "return -np.vdot(Q, logs) / len(Z)"), named) for s, named in BAD_SHIFTS.items()),
        Right(soft_loss("return -np.vdot(Q, log_softmax(Z)) / len(Z)")),
        Wrong(soft_loss("return -np.log((Q * softmax(Z)).sum(axis=1)).mean()"), "after you mix"),
        Wrong(soft_loss("return -np.vdot(np.maximum(Q, 1e-7), log_softmax(Z)) / len(Z)"), ""),
        Right(soft_loss("return np.mean(np.logaddexp.reduce(Z, axis=1) - np.einsum('ij,ij->i', Q, Z))")),
        Right(soft_loss("return sum(-q @ row for q, row in zip(Q, log_softmax(Z))) / len(Q)")),
        Wrong(soft_loss("return -(Q * log_softmax(Z)).sum()"), "sum the losses"),
        Wrong(soft_loss("return -(Q * log_softmax(Z)).mean()"), "over the classes"),
        Wrong(soft_loss("return (Q * log_softmax(Z)).sum(1).mean()"), "sign reversed"),
        Wrong(soft_loss("return -(Q * np.log(softmax(Z))).sum(1).mean()"), "underflowed"),
        Wrong(soft_loss("return -(Q * np.log(softmax(Z) + 1e-9)).sum(1).mean()"), "epsilon", loses=0.5),
        Wrong(soft_loss("return cross_entropy(Z, np.argmax(Q, 1))"), "likeliest class"),
        Wrong(soft_loss("return entropy(Q).mean()"), ""),
        Wrong(soft_loss("return -(Q * log_softmax(Z)).sum(1).mean() - entropy(Q).mean()"), ""),
        Wrong(soft_loss("return -(Q * (Q > 1e-3) * log_softmax(Z)).sum(1).mean()"), ""),
        Wrong(soft_loss("return -((Q + 1e-8) * log_softmax(Z)).sum(1).mean()"), ""),
    ],
    "cross_entropy_gradient": [
        Right(grad("P = np.float32(softmax(Z))", "P[np.arange(len(Z)), labels] -= 1", "return P / len(Z)")),
        Wrong(grad("return softmax(Z) - one_hot(labels, Z.shape[1]) / len(Z)"), "only the one-hot rows"),
        Wrong(grad("return (softmax(Z) - (Z == Z.max(1)[:, None])) / len(Z)"), ""),
        Right(grad("P = softmax(Z)", "P[np.arange(len(Z)), labels] -= 1", "return P / len(Z)")),
        Right(grad("return (np.exp(log_softmax(Z)) - np.eye(Z.shape[1])[labels]) * (1 / labels.size)")),
        Right(
            grad(
                "P = softmax(Z).tolist()",
                "return [[(p - (c == y)) / len(P) for c, p in enumerate(row)] for row, y in zip(P, labels)]",
            )
        ),
        Wrong(grad(ERROR, "return D"), "lacks the factor 1/n"),
        Wrong(grad(ERROR, "return -D / len(Z)"), "sign reversed"),
        Wrong(grad(ERROR, "return D / Z.shape[1]"), "divide by the number of classes"),
        Wrong(grad(ERROR, "return D / D.size"), "divide by the number of classes"),
        Wrong(grad("return (softmax(Z) - one_hot(labels, max(labels) + 1)) / len(Z)"), "from the labels"),
        Wrong(grad("return (Z - one_hot(labels, Z.shape[1])) / len(Z)"), "use the logits"),
        Wrong(grad("E = np.exp(Z)", FROM_EXP), "without shifting"),
        Wrong(grad("E = np.exp(Z - Z.max())", FROM_EXP), "maximum of the whole array"),
        Wrong(grad("E = np.exp(Z - Z.mean(1)[:, None])", FROM_EXP), "lie far apart"),
        Wrong(grad("P = softmax(Z)", "P[:, labels] -= 1", "return P / len(Z)"), "in every row"),
        Wrong(grad(ERROR, "return D / max(len(Z) - 1, 1)"), ""),
        Wrong(grad(ERROR, "return D / min(len(Z), 64)"), ""),
        Wrong(grad(ERROR, "return D.clip(-0.999, 0.999) / len(Z)"), ""),
    ],
    "softmax_backward": [
        Right(back("P, dP = np.float32(P), np.float32(dP)", "return P * dP - P * (P * dP).sum(1)[:, None]")),
        Wrong(back("return P * (dP - (P * dP).sum(1)[:, None]) / len(P)"), "divide by n"),
        Right(back("return np.array([(np.diag(p) - np.outer(p, p)) @ d for p, d in zip(P, dP)])")),
        Right(back("return P * dP - np.einsum('ic,ij,ij->ic', P, P, dP)")),
        Right(
            back(
                "k = range(P.shape[1])",
                "for p, d in zip(P, dP):",
                "    yield [sum(d[j] * p[j] * ((j == c) - p[c]) for j in k) for c in k]",
            )
        ),
        Wrong(back("return P * (1 - P) * dP"), "elementwise"),
        Wrong(back("return P * (dP - (P * dP).sum(0, keepdims=True))"), "mixes different examples"),
        Wrong(back("return P * (dP - (P * dP).sum())"), "mixes different examples"),
        Wrong(back("return P * (dP - (P * dP).sum(1))"), "drops its axis"),
        Wrong(back("S = softmax(P)", "return S * (dP - (S * dP).sum(1)[:, None])"), "apply softmax to P"),
        Wrong(back("dP -= (P * dP).sum(1)[:, None]", "return P * dP"), "changes its arg"),
        Wrong(back("return P * (dP - dP.sum(1)[:, None])"), ""),
        Wrong(back("return P * (dP - (P * dP).mean(1)[:, None])"), ""),
        Wrong(back("P = P.clip(1e-7)", "return P * (dP - (P * dP).sum(1)[:, None])"), ""),
        Wrong(back("dP = dP.clip(-100, 100)", "return P * (dP - (P * dP).sum(1)[:, None])"), ""),
        Wrong(back("return P * dP - (P * dP).sum(1)[:, None]"), "not multiplied"),
        Wrong(back("return dP * (P - (P * dP).sum(1)[:, None])"), "roles of P and dP"),
    ],
    "cooling_softmax": [Right('cooling_softmax = " c "'), Wrong('cooling_softmax = "B"', "break ties")],
    "why_log_likelihood": [Right('why_log_likelihood = "(d)"'), Wrong('why_log_likelihood = "A"', "smooth")],
    "uniform_guess_loss": [
        Right('uniform_guess_loss = "1,10"'),
        Right("uniform_guess_loss = np.log(3)"),
        Wrong("uniform_guess_loss = 1.58", "bits"),
    ],
    "hard_assignment_trouble": [
        Right('hard_assignment_trouble = "a"'),
        Wrong('hard_assignment_trouble = "C"', "keeps the order"),
    ],
    "softmax_boundaries": [Right('softmax_boundaries = "b"'), Wrong('softmax_boundaries = "D"', "slide")],
    "error_counts": [
        Right(errors("return [sum(q >= t and not y for q, y in zip(p, labels)), sum(p[labels == 1] < t)]")),
        Right(errors("d = (p >= t) - labels", "return np.array([(d == 1).sum(), (d == -1).sum()])")),
        Right(errors("return (1.0 - labels) @ (p >= t), labels @ (p < t)")),
        Wrong(
            errors("return sum(p[labels == 0] > t), sum(p[labels == 1] <= t)"),
            "equals the threshold",
            loses=0.5,
        ),
        Wrong(errors("return sum(p[labels == 0] >= t), sum(p[labels == 1] <= t)"), "", loses=0.5),
        Wrong(errors("return sum(p[labels == 1] < t), sum(p[labels == 0] >= t)"), "exchange"),
        Wrong(errors("return sum(p[labels == 0] >= 0.5), sum(p[labels == 1] < 0.5)"), "always decide"),
        Wrong(errors("return sum(p[labels == 1] >= t), sum(p[labels == 0] < t)"), "right answers"),
        Wrong(
            errors("t = t or 0.5", "return sum(p[labels == 0] >= t), sum(p[labels == 1] < t)"), "", loses=0.5
        ),
        Wrong(errors("t -= 1e-8", "return sum(p[labels == 0] >= t), sum(p[labels == 1] < t)"), ""),
        Wrong(errors("return np.mean((p >= t) > labels), np.mean((p >= t) < labels)"), ""),
    ],
    "softmax_property": [
        Right(for_logits(SUMS, RATIOS, SHIFTED, ROWS_APART)),
        Right(
            for_logits(
                "E = np.exp(Z - Z.max(axis=1, keepdims=True))",
                "np.testing.assert_allclose(softmax(Z), E / E.sum(axis=1, keepdims=True), atol=1e-9)",
                strategy="arrays(float, (3, 3), elements=st.floats(-1e4, 1e4), unique=True)",
            ),
        ),
        Wrong(for_logits(SUMS), "ratio of two", loses=2),
        Wrong(for_logits(SUMS, ORDER, SHIFTED), "two rows lie far apart", loses=1),
        Wrong(for_logits(SUMS, RATIOS), "logits far from 0", loses=1),
        Wrong(
            for_logits(RATIOS, ROWS_APART, "assert (softmax(Z).sum(axis=1) == 1).all()"),
            "rejects a right",
            loses=2.5,
        ),
        Wrong(for_logits("assert False"), "rejects a right", loses=2.5),
        Wrong(for_logits("softmax(Z)"), "lets a planted bug", loses=2.5),
    ],
    "shared_gradient": [Right('shared_gradient = "c, a"'), Wrong('shared_gradient = "ABC"', "any size")],
    "cheapest_threshold": [Right('cheapest_threshold = "10%"'), Wrong("cheapest_threshold = 0.11", "odds")],
}
