/** Draws a next edit: a diff in place, and a hint at the caret if that is out of sight. */

import { posix } from "node:path";
import {
  type DecorationOptions,
  MarkdownString,
  Range,
  type TextEditor,
  ThemeColor,
  window,
} from "vscode";
import { changesOf } from "./diff";
import type { Offer } from "./offer";

export class View {
  private readonly removed = window.createTextEditorDecorationType({
    backgroundColor: new ThemeColor("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
  });
  private readonly added = window.createTextEditorDecorationType({
    after: {
      backgroundColor: new ThemeColor("diffEditor.insertedTextBackground"),
      color: new ThemeColor("editor.foreground"),
    },
  });
  private readonly hint = window.createTextEditorDecorationType({
    after: {
      backgroundColor: new ThemeColor("editorInlayHint.background"),
      color: new ThemeColor("editorInlayHint.foreground"),
      margin: "0 0 0 2em",
    },
  });
  private isBlank = true;

  draw(offer: Offer | undefined): void {
    if (!offer && this.isBlank) return;
    this.isBlank = !offer;
    for (const editor of window.visibleTextEditors) {
      const { removed = [], added = [] } = offer?.document === editor.document ? diff(offer) : {};
      const needsHint = offer && editor === window.activeTextEditor && !offer.isOnScreenIn(editor);
      editor.setDecorations(this.removed, removed);
      editor.setDecorations(this.added, added);
      editor.setDecorations(this.hint, needsHint ? [hint(offer, editor)] : []);
    }
  }

  dispose(): void {
    for (const type of [this.removed, this.added, this.hint]) type.dispose();
  }
}

function diff({ document, range, item }: Offer): { removed: Range[]; added: DecorationOptions[] } {
  const changes = changesOf(document, range, item.text);
  return {
    removed: changes.map(({ removed }) => removed).filter(({ isEmpty }) => !isEmpty),
    added: changes
      .filter(({ added }) => added)
      .map(({ removed, added }) => ({
        ...textAfter(removed, added),
        hoverMessage: added.includes("\n") ? codeBlock(item.text) : undefined,
      })),
  };
}

function hint({ document, range }: Offer, editor: TextEditor): DecorationOptions {
  const line = range.start.line + 1;
  const place =
    document === editor.document ? `line ${line}` : `${posix.basename(document.uri.path)}:${line}`;
  return textAfter(editor.document.lineAt(editor.selection.active).range, `Tab: edit at ${place}`);
}

function textAfter({ end }: Range, text: string): DecorationOptions {
  return { range: new Range(end, end), renderOptions: { after: { contentText: oneLine(text) } } };
}

/**
 * VS Code puts this in a CSS string. It escapes quotes and backslashes, but stops at a line break,
 * lets a form feed end the string, and collapses spaces.
 */
function oneLine(text: string): string {
  return text
    .replace(/\n[ \t]*/g, " ⏎ ")
    .replaceAll("\t", "    ")
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, "\ufffd")
    .replaceAll(" ", "\u00a0");
}

/** Indented, since no text can end such a block as it could a fenced one. */
function codeBlock(text: string): MarkdownString {
  return new MarkdownString(text.replace(/^/gm, "    "));
}
