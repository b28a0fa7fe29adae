/** Splits an edit into the changes that are drawn. */

import { Range, type TextDocument } from "vscode";

export interface Change {
  removed: Range;
  added: string;
}

const WORD_OR_SIGN = /[\p{L}\p{N}_]+|./gsu;

export function changesOf(document: TextDocument, range: Range, text: string): Change[] {
  const { start } = range;
  // A decoration cannot open a line, so new lines go after the one above, where they move nothing.
  if (range.isEmpty && start.character === 0 && start.line > 0 && text.endsWith("\n")) {
    const { end } = document.lineAt(start.line - 1).range;
    return [{ removed: new Range(end, end), added: `\n${text.slice(0, -1)}` }];
  }

  const newLines = text.split("\n");
  if (newLines.length !== range.end.line - start.line + 1) return [{ removed: range, added: text }];
  return newLines
    .map((added, offset) => {
      const removed = document.lineAt(start.line + offset).range.intersection(range) ?? range;
      return withoutSharedEnds(document, { removed, added });
    })
    .filter(({ removed, added }) => !removed.isEmpty || added);
}

function withoutSharedEnds(document: TextDocument, { removed, added }: Change): Change {
  const oldWords: string[] = document.getText(removed).match(WORD_OR_SIGN) ?? [];
  const newWords: string[] = added.match(WORD_OR_SIGN) ?? [];
  let { start, end } = removed;
  while (newWords.length > 0 && oldWords[0] === newWords[0]) {
    oldWords.shift();
    start = start.translate(0, newWords.shift()?.length);
  }
  while (newWords.length > 0 && oldWords.at(-1) === newWords.at(-1)) {
    oldWords.pop();
    end = end.translate(0, -(newWords.pop()?.length ?? 0));
  }
  return { removed: new Range(start, end), added: newWords.join("") };
}
