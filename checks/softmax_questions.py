"""The concept questions of 04_softmax_gradient."""

from math import log

from grader.judge import choice, choices, number

softmax_invariances = choices(
    "AD",
    why={
        "A": "The factor exp(5) appears above and below the fraction, and cancels.",
        "B": "Doubling the logits doubles their gaps. It is the same as halving the temperature.",
        "C": "That class gains on all the others, so every probability in the row moves.",
        "D": "The mean is one number for the whole row, so this is a shift like any other.",
        "E": "Changing the signs reverses the order of the classes.",
    },
)

cooling_softmax = choice(
    "C",
    why={
        "A": "That is the limit of a high temperature, which shrinks every gap to nothing.",
        "B": "Equal logits have equal probabilities at every temperature. Softmax does not break ties.",
        "D": "The row must still sum to 1, so the two leaders have to share.",
    },
)

entropy_facts = choices(
    "BC",
    why={
        "A": "The limit is log k, which exceeds 1 from three classes on.",
        "B": "All the probability lies on one class, and 1 log 1 = 0.",
        "C": "Entropy is a sum over the classes, and a sum has no order.",
        "D": "Entropy never sees the label. A model can be certain and wrong.",
    },
)

why_log_likelihood = choice(
    "D",
    why={
        "A": "The likelihood is a smooth function of the logits already.",
        "B": "The logarithm is increasing, so it leaves the best parameters exactly where they were.",
        "C": "Independence is assumed first, to write the likelihood as a product. No logarithm creates it.",
    },
)

uniform_guess_loss = number(
    log(3),
    within=0.0051,
    wrong={
        1 / 3: "That is the probability of the label. The loss is minus its logarithm.",
        -log(3): "That is the log-likelihood. The loss has the other sign.",
        log(3, 2): "That is in bits. Use the natural logarithm.",
        log(3, 10): "That is the logarithm to base 10. Use the natural logarithm.",
    },
    hint="Equal logits give equal probabilities. What does the label's probability cost?",
)

batch_log_loss = number(
    log(16) / 2,
    within=0.0051,
    wrong={
        log(16): "That is the sum over the batch. The loss is a mean.",
        -log(5 / 16): "You averaged the probabilities. Take the logarithms first.",
        2.0: "That is in bits. Use the natural logarithm.",
    },
    hint="Find what each example costs, then take the mean.",
)

hard_assignment_trouble = choice(
    "A",
    why={
        "B": "A one-hot row is non-negative and sums to 1, so it is a distribution.",
        "C": "Softmax keeps the order of the logits, so both favour the same class.",
        "D": "Finding the largest entry takes no exponential, and cannot overflow.",
    },
)

logit_slope = number(
    -0.2,
    within=0.0051,
    wrong={
        -0.8: "That is the slope of this example's own loss. The batch's loss is a mean.",
        0.2: "Raising the label's logit lowers the loss, so the slope is negative.",
        0.05: "That would be the slope for a class that is not the label.",
        -0.8 / 3: "The mean is over the examples, not over the classes.",
    },
    hint="Differentiate one example's loss, then allow for the mean over the batch.",
)

softmax_boundaries = choice(
    "B",
    why={
        "A": "The probabilities curve, but two of them are equal just where their logits are equal.",
        "C": "A temperature divides both logits alike, so it cannot change where they are equal.",
        "D": "Biases slide a boundary away from the origin without bending it.",
    },
)
