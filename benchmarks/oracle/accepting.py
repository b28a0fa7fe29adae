"""The stages from the model's text to the document, as an automatic request runs them."""

from benchmarks.oracle.spans import Span
from completion.postprocess import clean
from completion.postprocess.output import Output
from completion.postprocess.syntax.verdict import judge
from completion.text.cursor import CursorContext


def accepted(span: Span, language_id: str) -> str | None:
    cursor = CursorContext.in_text(span.before + span.after, len(span.before), "", language_id)
    output = Output(cursor, "line" if cursor.has_text_after else "block", ())
    output.feed(span.model_says.encode())
    output.end("stop")
    verdict = judge(output.draft, cursor, is_cut_short=output.was_cut, hit_limit=False)
    shown = None if verdict.is_doubtful else clean.fitted(verdict.draft, cursor)
    return shown and span.before + shown.text + span.after[shown.replaces :]
