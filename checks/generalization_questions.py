"""The concept questions of 10_generalization."""

from grader.judge import choice, choices, number

validation_set_uses = choices(
    "BC",
    why={
        "A": "Gradients come from the training set. Otherwise validation would stop being a fair test.",
        "B": "The decay is a setting that the training loss cannot choose: it always prefers 0.",
        "C": "The stopping epoch is a setting like any other.",
        "D": "The winner was picked for its score on that set, so the score flatters it.",
    },
)

peeking_at_test_data = choice(
    "D",
    why={
        "A": "Choosing among models is a kind of fitting too, even without gradients.",
        "B": "Picking the best of many noisy scores errs on the hopeful side.",
        "C": "The more models you compare, the more luck the winner is likely to have had.",
    },
)

underfitting_curve = choice(
    "B",
    why={
        "A": "Run A's training loss falls far below the noise floor, so it does not lack capacity.",
        "C": "Run C ends close to the noise floor on both sets: there is little left to learn.",
    },
)

overfitting_remedies = choices(
    "ACE",
    why={
        "A": "More examples leave less room to fit the noise.",
        "B": "The validation loss is already rising, and more epochs carry it further.",
        "C": "Decay restrains the weights that would fit the noise.",
        "D": "The model already fits the training set too well: capacity is not what it lacks.",
        "E": "The model was better at the bottom of the validation curve.",
    },
)

weight_after_decay = number(
    1.458,
    within=0.0005,
    wrong={
        0.729: "That is the factor by which the weight shrinks. It started at 2.",
        1.8: "That is after one step.",
        1.4: "Each step removes a share of the current weight, not of the starting one.",
        1.71475: "The half in the penalty cancels when you differentiate.",
        1.024: "There is no factor of 2 in the step: the half in the penalty cancels it.",
        0.25: "The decay is multiplied by the learning rate, like the rest of the gradient.",
    },
    hint="With no data gradient, each step multiplies the weight by the same factor.",
)

decay_resting_point = number(
    1.5,
    within=0.005,
    wrong={
        6: "That minimises the data loss alone.",
        2: "The data loss has a curvature of its own, which adds to the decay's.",
        0: "The penalty pulls towards 0, but the data loss pulls back.",
        0.8571: "The penalty carries a half, so its slope has no factor of 2.",
    },
    hint="Add the slopes of the two terms, and find where the sum is 0.",
)

huge_decay_limit = choice(
    "A",
    why={
        "B": "The bias is not penalised, so it is still free to fit the targets.",
        "C": "That is what no decay at all allows. Strong decay removes the freedom to do it.",
        "D": "The weights are pulled towards 0, wherever they started.",
    },
)

patience_by_hand = number(
    6,
    wrong={
        3: "That is the best epoch. Training goes on until patience runs out.",
        7: "Count from 0, and remember that equalling the best loss is not an improvement.",
        5: "The count starts again at each new best loss.",
        8: "A tie with the best loss is not an improvement.",
    },
    hint="Keep two things as you read along: the best loss so far, and the epochs since it.",
)
