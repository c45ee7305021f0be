"""The proofs, formulas and concept questions of 05_collapse_proof."""

from grader.judge import (
    associativity,
    choice,
    choices,
    commutativity,
    derivation,
    distributivity,
    facts,
    number,
    ordering,
    symbolic,
)

DEFINITION = "definition | def | substitute"
LAWS = {
    "distribute | factor | expand": distributivity(),
    "associate | regroup": associativity(),
    "commute | reorder": commutativity(),
}

collapse_proof = derivation(
    "y = W' x + b'",
    matrices="x h y W1 b1 W2 b2 W' b'",
    rules={DEFINITION: facts("h = W1 x + b1", "y = W2 h + b2", "W' = W2 W1", "b' = W2 b1 + b2"), **LAWS},
    model=[
        ("y", "start"),
        ("W2 h + b2", "definition"),
        ("W2 (W1 x + b1) + b2", "definition"),
        ("W2 (W1 x) + W2 b1 + b2", "distribute"),
        ("(W2 W1) x + (W2 b1 + b2)", "associate"),
        ("W' x + b'", "definition"),
    ],
    points=4,
)

shortcut_proof = derivation(
    "y = M x + c",
    matrices="x h y W1 b1 W2 b2 S M c",
    rules={
        DEFINITION: facts("h = W1 x + b1", "y = W2 h + S x + b2", "M = W2 W1 + S", "c = W2 b1 + b2"),
        **LAWS,
    },
    model=[
        ("y", "start"),
        ("W2 (W1 x + b1) + S x + b2", "definition"),
        ("W2 (W1 x) + W2 b1 + S x + b2", "distribute"),
        ("(W2 W1) x + W2 b1 + S x + b2", "associate"),
        ("(W2 W1) x + S x + W2 b1 + b2", "commute"),
        ("(W2 W1 + S) x + W2 b1 + b2", "distribute"),
        ("M x + c", "definition"),
    ],
    points=3,
)

THREE_LAYERS = "W1 b1 W2 b2 W3 b3"

three_layer_weight = symbolic(
    "W3 W2 W1",
    matrices=THREE_LAYERS,
    wrong={
        "W1 W2 W3": "The input stands on the right, so the layer that acts first must be nearest to it.",
        "W2 W1 W3": "The third layer acts last. On which side of the product does that put it?",
        "W1 + W2 + W3": "Each layer acts on the output of the one before, so the matrices are not added.",
    },
    hint="Merge the first two layers, then merge the result with the third.",
)

three_layer_bias = symbolic(
    "W3 (W2 b1 + b2) + b3",
    matrices=THREE_LAYERS,
    wrong={
        "b1 + b2 + b3": "An early bias passes through every later layer's weights.",
        "W2 b1 + W3 b2 + b3": "b1 has two more layers to pass through, not one.",
        "W3 b1 + W3 b2 + b3": "b1 has two more layers to pass through, not one.",
        "W2 W3 b1 + W3 b2 + b3": "b1 meets the second layer first. Which matrix must stand next to it?",
        "W3 W2 W1 b1 + W3 W2 b2 + W3 b3": "A bias is added after its own layer's weights have acted.",
        "W3 (W2 b1 + b2)": "The last layer has a bias of its own.",
    },
    hint="The bias is what the stack gives for x = 0. Follow that input through the three layers.",
)

collapse_induction = ordering(
    {"G": "", "D": "", "J": "", "B": "J", "H": "B", "A": "HD", "E": "AG"},
    distractors={
        "C": "That supposes the very claim to be proved. The induction step supposes it for one n only.",
        "F": "Matrix products do not commute, and the proof never needs to reorder layers.",
        "I": "A few cases show nothing about the rest. That is the gap which the induction step closes.",
        "K": "That supposes P(n + 1), which is what the induction step has to show.",
    },
    points=3,
)

collapsed_shape = choice(
    "B",
    why={
        "A": "That is (in, out). A weight matrix has one row for each output.",
        "C": "That is the shape of the last layer alone. The collapsed layer reads the original input.",
        "D": "That is the shape of the first layer alone. The collapsed layer gives the final output.",
    },
)

collapsed_parameters = number(
    63,
    wrong={
        60: "That counts the weights. The collapsed layer has a bias too.",
        80: "There is one bias for each output, not for each input.",
        2673: "That is the count for the whole stack, before it is collapsed.",
    },
    hint="Find the shapes of the collapsed W and b. Do the hidden widths appear in them?",
)

still_collapses = choices(
    "ACE",
    why={
        "A": "3 z - 1 is itself an affine map, so it is just one more layer to merge.",
        "B": "|z| bends at 0: it is 1 at both -1 and 1, but 0 halfway between.",
        "C": "A fixed reordering is multiplication by a permutation matrix.",
        "D": "Which entry goes where depends on the input, so no one matrix does the sorting.",
        "E": "The mean is a linear function of the entries, so subtracting it is a matrix product.",
    },
)

what_depth_adds = choice(
    "A",
    why={
        "B": "At any width the stack collapses to one affine map, whose boundary is a single line.",
        "C": "The products are of weights with weights. The input appears only once, to the first power.",
        "D": "The hidden layers are wider than the input, so they can pass it on unchanged and lose nothing.",
    },
)

narrow_layer_facts = choices(
    "BC",
    why={
        "A": "The last layer sees only the 2 hidden numbers. What they have lost, it cannot restore.",
        "B": "Each output is b2 plus a combination of the 2 columns of W2.",
        "C": "W1 maps 10 dimensions into 2, so it sends some non-zero direction to 0.",
        "D": "2 is only an upper limit. If W1 is all zeros, the rank is 0.",
        "E": "The product still has W1 as a factor, so its rank is still at most 2.",
    },
)

narrow_stack_parameters = number(
    49,
    wrong={
        50: "At that width the two counts are equal. The question asks for strictly fewer.",
        99: "The stack has two weight matrices, and both count.",
    },
    hint="Count the entries of a (k, 100) and a (100, k) matrix, and compare with one (100, 100) matrix.",
)
