"""Whatever text a reader is given, it ends in a result or in an error at a place in that text."""

import os
import random
import re
from pathlib import Path

import pytest

import qedopt
from qedopt.driver.runner import Runner
from qedopt.passes.pipeline import parse_pipeline
from qedopt.passes.registry import DEFAULT_PIPELINE
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.rule_set import RuleSet
from qedopt.rewrite.tokens import RuleFile

# A longer run multiplies the number of inputs.
EFFORT = int(os.environ.get("QEDOPT_FUZZ_EFFORT", "1"))
SAMPLES = sorted((Path(__file__).parent.parent / "reader" / "samples").glob("*.ll"))
RULE_FILES = sorted((Path(qedopt.__file__).parent / "rewrite" / "rules").glob("*.rules"))
TOKEN = re.compile(rb'"[^"]*"|[-\w.%@!#$]+:?|\s+|.')
NUMBERS = [b"0", b"-1", b"0.5", b"1e999", b"0x", b"9" * 5000, *(b"%d" % (1 << n) for n in (8, 16, 31, 32, 63, 64, 200))]
ODD_BYTES = [b"\0", b"\xff", b"\xc3", b"\r", b'"', b"\\", b"/*", b"\xef\xbb\xbf", "²".encode(), "٣".encode()]


def damaged(text, generator):
    """With one to three changes, to its tokens, its numbers or its bytes."""
    for _ in range(generator.choice([1, 1, 2, 3])):
        tokens = TOKEN.findall(text) or [b""]
        solid = [index for index, token in enumerate(tokens) if not token.isspace()] or [0]
        numeric = [index for index in solid if re.search(rb"\d", tokens[index])] or solid
        place, other, kind = generator.choice(solid), generator.choice(solid), generator.randrange(10)
        if kind < 3:
            place = generator.choice(numeric)
            tokens[place] = re.sub(rb"\d+", generator.choice(NUMBERS), tokens[place], count=1)
        elif kind < 6:
            tokens[place] = tokens[other]
        elif kind == 6:
            del tokens[place : place + generator.choice([1, 2, 5, len(tokens)])]
        elif kind == 7:
            tokens[place:place] = tokens[other : other + generator.randint(1, 8)] * generator.choice([1, 1, 2, 200])
        else:
            cut = generator.randint(0, len(tokens[place]))
            stray = generator.choice([*ODD_BYTES, generator.randbytes(1)])
            tokens[place] = tokens[place][:cut] + stray + tokens[place][cut + kind % 2 :]
        text = b"".join(tokens)
    return text


def count_refusals(read, texts):
    refused = 0
    for text in texts:
        try:
            read(text)
        except qedopt.SourceError as error:
            assert 1 <= error.line <= text.count(b"\n") + 1, text
            assert 1 <= error.column <= len(error.text) + 2, text
            assert str(error).encode().endswith(b"^"), text
            refused += 1
        except Exception as error:
            error.add_note(repr(text))
            raise
    return refused


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_modules(path):
    generator = random.Random(path.name)
    text = re.sub(rb"(?m)^;.*\n", b"", path.read_bytes())
    count = 40 * EFFORT

    def read(source):
        "".join(Runner(parse_pipeline(generator.choice(["", "default<O1>"]))).run_text(source, "in.ll")).encode()

    assert count_refusals(read, (damaged(text, generator) for _ in range(count))) > 0


def test_rules():
    generator = random.Random(1)
    rules = [rule for path in RULE_FILES for rule in re.findall(rb"(?m)^\w+:.*\n(?: .*\n)*", path.read_bytes())]
    count = 1000 * EFFORT
    texts = (damaged(generator.choice(rules), generator) for _ in range(count))
    assert 0 < count_refusals(lambda text: RuleSet(parse_rules(RuleFile("in.rules", text)), None), texts) < count


def test_pipelines():
    generator = random.Random(2)
    pipelines = [
        DEFAULT_PIPELINE.encode(),
        b"module(function(loop(indvars),instcombine<max-iterations=1;no-verify-fixpoint>),default<O1>)",
        b"simplifycfg<bonus-inst-threshold=2;no-keep-loops>,print<scalar-evolution>,sroa<modify-cfg>",
    ]
    count = 500 * EFFORT
    texts = (damaged(generator.choice(pipelines), generator) for _ in range(count))
    assert 0 < count_refusals(lambda text: parse_pipeline(os.fsdecode(text)), texts) < count
