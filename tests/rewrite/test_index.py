from qedopt.rewrite.index import builtin_rules
from qedopt.rewrite.packing import pack, unpack


def as_matched(rule):
    """All that the matcher and the trace read, with nodes and types numbered so that sharing shows."""
    nodes = [node for part in (rule.pattern, rule.result, rule.condition) if part is not None for node in part.walk()]
    classes = [node.type for node in nodes]
    described = [
        (
            (node.kind, node.name, node.operation, node.number, node.slot, node.binds, len(node.children)),
            (node.one_use, node.required_flags, node.forbidden_flags, node.predicate is None),
            [(term.mask, term.slots, term.condition is None) for term in node.flag_terms],
            (classes.index(node.type), node.type.kinds, node.type.fixed, node.type.min_width, node.type.slot),
            node.type.is_scalar,
        )
        for node in nodes
    ]
    traits = (rule.creates_instructions, rule.uses_floats, rule.may_fill_lanes, rule.same_undef)
    special = [[nodes.index(node) for node in group] for group in (rule.slots, rule.conversions)]
    return rule.name, rule.place, rule.text, rule.choice_text, described, traits, special


def test_every_built_in_rule_survives_packing():
    for rule in builtin_rules():
        assert as_matched(unpack(pack(rule, [rule.file]), [rule.file])) == as_matched(rule)
