/**
 * The server's snippets repeat their line, and VS Code shows none that repeats an emoji or another
 * character of two UTF-16 units.
 */

import { type InlineCompletionItem, Position, Range } from "vscode-languageclient/node";
import { PLACE_CARET } from "./protocol";
import { aroundCaret } from "./snippets";

const THROUGH_LAST_EMOJI = /^.*[\u{10000}-\u{10ffff}]/su;

/** The same edit, starting after the last emoji in `lineBefore`. */
export function startedAfterEmoji(
  item: InlineCompletionItem,
  lineBefore: string,
  uri: string,
): InlineCompletionItem {
  const skipped = THROUGH_LAST_EMOJI.exec(lineBefore)?.[0];
  if (!skipped || !item.range || typeof item.insertText === "string") return item;

  const start = Position.create(item.range.start.line, skipped.length);
  const range = Range.create(start, item.range.end);
  const value = item.insertText.value.slice(skipped.replace(/[\\$}]/g, "\\$&").length);
  const wouldBeReindented =
    /^ ?\t|^ {2}/.test(value) || (/^\s/.test(skipped) && value.includes("\n"));
  return wouldBeReindented
    ? plainItem(value, range, uri)
    : { range, insertText: { kind: "snippet", value } };
}

function plainItem(snippet: string, range: Range, uri: string): InlineCompletionItem {
  const [before, after] = aroundCaret(snippet);
  const beforeCaret = before.split("\n");
  const line = range.start.line + beforeCaret.length - 1;
  const margin = beforeCaret.length === 1 ? range.start.character : 0;
  const column = margin + (beforeCaret.at(-1)?.length ?? 0);
  const command = {
    title: "Place the caret",
    command: PLACE_CARET,
    arguments: [uri, line, column],
  };
  return { range, insertText: before + after, command };
}
