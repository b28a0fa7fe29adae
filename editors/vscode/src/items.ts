/** Fits the server's items to the editor that shows them. */

import { type TextDocument, type TextEditor, window } from "vscode";
import type { FormattingOptions, InlineCompletionItem, Position } from "vscode-languageclient/node";
import { forEveryCursor } from "./carets";
import { startedAfterEmoji } from "./emoji";

export function fitted(
  items: InlineCompletionItem[],
  document: TextDocument,
  position: Position,
): InlineCompletionItem[] {
  if ((editorOf(document)?.selections.length ?? 0) > 1) {
    return items.map((item) => forEveryCursor(item, position));
  }
  const lineBefore = document.lineAt(position.line).text.slice(0, position.character);
  return items.map((item) => startedAfterEmoji(item, lineBefore, document.uri.toString()));
}

/** The server needs it to tell whether VS Code would re-indent a snippet. */
export function indentationOf(document: TextDocument): FormattingOptions | undefined {
  const editor = editorOf(document);
  const { tabSize, insertSpaces } = editor?.options ?? {};
  return editor && { tabSize: Number(tabSize), insertSpaces: Boolean(insertSpaces) };
}

function editorOf(document: TextDocument): TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = window;
  return [activeTextEditor, ...visibleTextEditors].find((shown) => shown?.document === document);
}
