/** A next edit, tied to the version of the document that it was made for. */

import { Range, Selection, type TextDocument, type TextEditor, workspace } from "vscode";
import type { InlineEdit } from "../protocol";

export class Offer {
  readonly range: Range;

  private constructor(
    readonly item: InlineEdit,
    readonly document: TextDocument,
  ) {
    const { start, end } = item.range;
    this.range = document.validateRange(
      new Range(start.line, start.character, end.line, end.character),
    );
  }

  /** Nothing, if the document has been closed or changed since. */
  static of(item: InlineEdit): Offer | undefined {
    const { uri, version } = item.textDocument;
    const document = workspace.textDocuments.find((open) => open.uri.toString() === uri);
    return document?.version === version ? new Offer(item, document) : undefined;
  }

  isOnScreenIn({ document, visibleRanges }: TextEditor): boolean {
    const { line } = this.range.start;
    return (
      document === this.document &&
      visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line)
    );
  }

  isOnCaretLineIn({ document, selection }: TextEditor): boolean {
    const { start, end } = this.range;
    const lastLine = end.line > start.line && end.character === 0 ? end.line - 1 : end.line;
    const { line } = selection.active;
    return document === this.document && start.line <= line && line <= lastLine;
  }

  /** Makes the change as one undo step, and puts the caret after the new text. */
  async applyIn(editor: TextEditor): Promise<boolean> {
    const { document, range, item } = this;
    if (document.version !== item.textDocument.version) return false;
    // VS Code refuses this too, if a keystroke has not reached the extension yet.
    if (!(await editor.edit((edit) => edit.replace(range, item.text)))) return false;
    if (document.version === item.textDocument.version + 1) {
      const lines = item.text.replace(/\n$/, "").split("\n");
      const margin = lines.length === 1 ? range.start.character : 0;
      const end = range.start.with(
        range.start.line + lines.length - 1,
        margin + (lines.at(-1)?.length ?? 0),
      );
      editor.selection = new Selection(end, end);
    }
    return true;
  }
}
