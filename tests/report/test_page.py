"""`--report`, as a reader sees it."""

import pytest

from qedopt.cli import optimize
from qedopt.passes import dce

LOOP = """
define i32 @sum(i32 %0) {
  %2 = add i32 %0, 0
  br label %3
3:
  %4 = phi i32 [ 0, %1 ], [ %6, %3 ]
  %5 = call i32 @next(i32 %4)
  %6 = mul i32 %5, 8
  %7 = icmp ult i32 %6, %2
  br i1 %7, label %3, label %8
8:
  ret i32 %5
}
define void @idle() {
  ret void
}
declare i32 @next(i32)
"""
CALLS = """
define internal i8 @unused() {
  ret i8 0
}
define internal i8 @helper(i8 %x) {
  %r = mul i8 %x, %x
  %s = add i8 %r, 0
  ret i8 %s
}
define i8 @main(i8 %x) {
  %r = call i8 @helper(i8 %x)
  %s = call i8 @helper(i8 %r)
  ret i8 %s
}
"""


@pytest.fixture
def report(tmp_path):
    def make(source, *arguments, status=0):
        (tmp_path / "in.ll").write_text(source)
        files = [str(tmp_path / "in.ll"), "-o", str(tmp_path / "out.ll"), "--report", str(tmp_path / "report.html")]
        assert optimize.main([*files, *arguments]) == status
        return tmp_path / "report.html"

    return make


def follow(page, selector, text):
    link = page.locator(selector).filter(has_text=text).first
    view = link.get_attribute("href")
    link.click()
    page.wait_for_selector(f'main[data-view="{view}"]')


def texts(page, selector):
    return [text.strip() for text in page.locator(selector).all_text_contents()]


def test_diff_graph_and_rules(report, visit):
    page = visit(report(LOOP, "-passes=instcombine"))
    assert "not checked" in page.inner_text("#verdicts")
    follow(page, "#functions a", "@sum")
    # Every later value has a new number, and that is no change.
    assert not any(word in text for text in texts(page, "pre.removed") for word in ["call", "br ", "ret", ":"])
    assert "%2 = add i32 %0, 0" in texts(page, "pre.removed")
    assert "%5 = shl i32 %4, 3" in texts(page, "pre.added")
    assert "%2" in texts(page, "pre.removed mark")
    assert texts(page, ".graph .block > text:not(.note)") == ["entry", "3", "8", "entry", "2", "7"]
    assert (page.locator(".graph .edge").count(), page.locator(".graph .back").count()) == (6, 2)
    assert any(".rules:" in text for text in texts(page, "#rules summary"))
    assert all("=>" in text for text in texts(page, "#rules .rule")) and texts(page, "#rules .rule")
    page.locator(".graph .block").nth(2).click()
    assert page.locator(".target").inner_text().split() == ["8:", "7:"]


ODD = """
%0 = type { i32 }
declare i32 @personality(...)
declare i32 @may_throw(ptr)
define i32 @odd(i32 %0, i32 %named) personality ptr @personality {
  %2 = add i32 %0, 0
  %3 = alloca %0, align 8
  %4 = invoke i32 @may_throw(ptr blockaddress(@odd, %8)) to label %5 unwind label %6
5:
  switch i32 %4, label %8 [ i32 1, label %"a: b" ]
6:
  %7 = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %7
"a: b":
  br label %8
8:
  %9 = phi i32 [ %2, %5 ], [ %named, %"a: b" ]
  %10 = call i32 @may_throw(ptr %3)
  ret i32 %9
}
"""


def test_the_code_after_is_the_output(report, visit, tmp_path):
    page = visit(report(ODD, "-passes=instsimplify"))
    follow(page, "#functions a", "@odd")
    for fold in page.locator("#code button").element_handles():
        fold.click()
    output = (tmp_path / "out.ll").read_text()
    code = [line.partition("; preds")[0] for line in output[output.index("define") :].splitlines()]
    assert " ".join(texts(page, "#code .pair > pre:last-child")).split() == " ".join(code).split()
    assert texts(page, "pre.removed") == ["%2 = add i32 %0, 0", '%9 = phi i32 [ %2, %5 ], [ %named, %"a: b" ]']


def test_search_by_name_and_by_rule(report, visit):
    page = visit(report(LOOP, "-passes=instcombine"))
    page.locator("#rules a").first.click()
    assert texts(page, "#functions .name") == ["@sum"]
    page.keyboard.press("/")
    page.keyboard.type("IDL\n")
    page.wait_for_selector('main[data-view="#1"]')
    assert "No pass changed it" in page.inner_text("main")


def test_passes_over_the_module(report, visit):
    page = visit(report(CALLS, "-passes=globaldce,inline,instcombine,globaldce"))
    page.select_option("#filter", "deleted")
    assert texts(page, "#functions .name") == ["@unused", "@helper"]
    for name, cause in [("@unused", "globaldce"), ("@helper", "inline")]:
        follow(page, "#functions a", name)
        assert f"Deleted by {cause}." in page.inner_text("main")
    page.select_option("#filter", "changed")
    follow(page, "#functions a", "@main")
    follow(page, ".steps a", "inline")
    assert texts(page, "#statistics p").count("inline: inlined @helper") == 2


def test_the_output_is_the_same_with_a_report(report, tmp_path):
    # Inlining makes names clash, and the printer's way out of that must not depend on when it is asked.
    source = CALLS.replace("  ret i8 %s\n}\n", "  %t = and i8 %s, -1\n  %dead = mul i8 %t, 3\n  ret i8 %t\n}\n")
    source = source.replace("@helper(i8 %x)\n", "@helper(i8 3)\n").replace("@helper(i8 %r)", "@helper(i8 %x)")
    report(source, "-passes=cgscc(inline),instcombine")
    optimize.main([str(tmp_path / "in.ll"), "-passes=cgscc(inline),instcombine", "-o", str(tmp_path / "plain.ll")])
    assert (tmp_path / "out.ll").read_text() == (tmp_path / "plain.ll").read_text()


def test_a_refutation_is_on_the_page(report, visit, tmp_path, monkeypatch):
    def swap(function, context):
        function.instructions[0].swap_operands()
        return True

    monkeypatch.setattr(dce, "run", swap)
    body = "(i8 %x) {\n  %r = OP i8 %x, 2\n  ret i8 %r\n}\n"
    source = "define i8 @right" + body.replace("OP", "add") + "define i8 @wrong" + body.replace("OP", "sub")
    page = visit(report(source, "-passes=dce", "--verify", "--timeout=60", status=1))
    assert not (tmp_path / "out.ll").exists()
    assert texts(page, "#functions .badge") == ["proved", "refuted"]
    follow(page, "#verdicts a", "dce on @wrong")
    assert "i8 %x = " in page.inner_text("#verdicts pre")
    assert texts(page, "pre.added") == ["%r = sub i8 2, %x"]


def test_names_and_strings_stay_text(report, visit):
    name = "</script><!--<b id=marked>$data&amp;"
    source = f"""define i8 @"{name}\\FF\\0A"(i8 %"{name}x") "{name}" {{
      br label %"{name}"
    "{name}":
      call void asm sideeffect "{name}", ""()
      %"{name}r" = add i8 %"{name}x", 0
      ret i8 %"{name}r"
    }}"""
    page = visit(report(source, "-passes=instcombine"))
    follow(page, "#functions a", name)
    assert texts(page, "h1") == [f'@"{name}\\FF\\0A"']
    for part in ["#code", "#flow", "#rules"]:
        assert name in page.text_content(part)
    assert page.locator("#marked").count() == 0 and page.locator("script").count() == 2


def test_large_things_are_drawn_on_demand(report, visit):
    chain = "".join(f"b{n}:\n  br i1 %c, label %b{n + 1}, label %b400\n" for n in range(400))
    source = f"define void @long(i1 %c) {{\n{chain}b400:\n  ret void\n}}\n"
    page = visit(report(source + "".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(1000))))
    assert page.locator("#functions a").count() == 200
    follow(page, "#functions a", "@long")
    assert page.locator("svg").count() == 0
    page.get_by_text("Draw 401 blocks").first.click()
    page.locator(".graph .block").last.click()
    assert page.locator(".target").inner_text().split() == ["b400:", "b400:"]
    page.fill("#search", "f999")
    assert texts(page, "#functions .name") == ["@f999"]


def test_the_page_cannot_replace_an_input(shell, tmp_path):
    (tmp_path / "in.ll").write_text(LOOP)
    result = shell("qedopt -O1 --report in.ll </dev/null", cwd=tmp_path)
    assert result.returncode == 2 and ".html" in result.stderr
    assert (tmp_path / "in.ll").read_text() == LOOP
