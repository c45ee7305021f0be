"""The concept questions of 01_linear_regression."""

from grader.judge import choice, choices, number

best_constant_prediction = number(
    7,
    within=0.01,
    wrong={
        3: "That is the median, which minimises the absolute loss.",
        13: "That is halfway between the extremes, but every target pulls on the prediction.",
    },
    hint="Set db to 0: what must the residuals average to?",
)

outlier_influence = choice(
    "C",
    why={
        "A": "That would hold for the absolute loss. The squared loss grows faster.",
        "B": "The square does that to the loss, but the gradient is linear in the residual.",
        "D": "Doubling is not in the formula: the half in the loss cancels the 2 from the square.",
    },
)

least_squares_facts = choices(
    "AD",
    why={
        "A": "That is the statement db = 0.",
        "B": "Only if the data lie exactly on a plane. Noise leaves residuals.",
        "C": "The loss is a convex bowl, so it has no other local minimum.",
        "D": "That is the statement dw = 0.",
        "E": "The mean prediction equals the mean target; b does only if the mean of X w is 0.",
    },
)

updates_in_five_epochs = number(
    80,
    wrong={
        75: "The short last batch makes a step too.",
        16: "That is one epoch.",
        78: "Each epoch is cut into batches by itself, and ends with its own short batch.",
        5000: "There is one step for each batch, not for each example.",
    },
    hint="Count the batches of one epoch, the short one included.",
)

batch_size_tradeoff = choices(
    "BC",
    why={
        "A": "One example's gradient can point anywhere, so the full loss can rise.",
        "B": "With one batch, shuffling only reorders the terms of a mean.",
        "C": "Every example is equally likely to be in the batch, so the estimate is unbiased.",
        "D": "The gradient is a mean, not a sum. A larger batch makes it steadier, not longer.",
    },
)

largest_stable_rate = number(
    0.5,
    within=0.005,
    wrong={
        0.25: "That rate lands on the minimum in one step. Larger ones overshoot, but can still converge.",
        1: "The gradient holds x twice: once in the residual and once as a factor.",
        2: "That would be the limit for x = 1.",
    },
    hint="Write one step as w times a factor. When is that factor's size below 1?",
)

why_least_squares = choice(
    "B",
    why={
        "A": "They differ by a scale and a constant. Only their minimisers are the same.",
        "C": "The model assumes normal noise in the targets, and nothing about the features.",
        "D": "Any fixed sigma gives the same minimiser, whatever the noise really is.",
    },
)
