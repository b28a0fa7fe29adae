/** Moves the carets to the marker, where no snippet does. */

import { EndOfLine, Range, Selection, window } from "vscode";
import type { InlineCompletionItem, Position } from "vscode-languageclient/node";
import { PLACE_CARET } from "./protocol";
import { aroundCaret } from "./snippets";

export const PLACE_CARETS = "infilld.placeCarets";

/** Done here, since a round trip to the server would give the next keystroke more time to win. */
export function placeCaret(uri: string, line: number, character: number): void {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.toString() === uri) {
    editor.selection = new Selection(line, character, line, character);
  }
}

/** VS Code inserts a snippet at the first cursor and drops the others, but plain text at each. */
export function forEveryCursor(item: InlineCompletionItem, asked: Position): InlineCompletionItem {
  const start = item.range?.start ?? asked;
  const parts = splitAtCaret(item, start);
  if (!parts) return item;
  const [before, after] = parts;
  // What the item repeats of its line may differ from cursor to cursor.
  const added = before.slice(asked.character - start.character);
  const command = { title: "Place the carets", command: PLACE_CARETS, arguments: [added, after] };
  return { ...item, insertText: before + after, command };
}

/** Runs once `before` and `after` have been inserted at every cursor. */
export function placeCarets(before: string, after: string): void {
  const editor = window.activeTextEditor;
  if (!editor) return;
  const { document } = editor;
  const asInserted = (text: string) =>
    document.eol === EndOfLine.CRLF ? text.replaceAll("\n", "\r\n") : text;
  const text = asInserted(before + after);
  const { active } = editor.selection;
  const from = document.positionAt(document.offsetAt(active) - text.length);
  const behind = document.getText(new Range(from, active));
  // The carets stop short of closers that were there already.
  let passed = text.length;
  while (!behind.endsWith(text.slice(0, passed))) passed--;
  // The user has typed on already.
  if (passed === 0) return;
  const distance = asInserted(before).length - passed;
  editor.selections = editor.selections.map((cursor) => {
    const caret = document.positionAt(document.offsetAt(cursor.active) + distance);
    return new Selection(caret, caret);
  });
}

function splitAtCaret(
  { insertText, command }: InlineCompletionItem,
  start: Position,
): [string, string] | undefined {
  if (typeof insertText !== "string") return aroundCaret(insertText.value);
  if (command?.command !== PLACE_CARET) return undefined;
  const [, line, character] = command.arguments ?? [];
  const linesAbove = insertText.split("\n", line - start.line);
  const lineStart = linesAbove.length > 0 ? linesAbove.join("\n").length + 1 : -start.character;
  return [insertText.slice(0, lineStart + character), insertText.slice(lineStart + character)];
}
