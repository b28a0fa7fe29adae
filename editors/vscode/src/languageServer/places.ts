/** Finds the member access and the call that the caret is in. */

import { Position, type TextDocument } from "vscode";

/** Generated code has longer lines, and is not worth a search on each key. */
const MAX_LINE_LENGTH = 1000;
/** How far above the caret a call may have begun. */
const CALL_LINES = 20;

const NAME = String.raw`[\p{ID_Continue}$]`;
const LAST_NAME = new RegExp(`(?<!${NAME})${NAME}*$`, "u");
// Not a range or a spread, and not an arrow as in `def area() ->`.
const ACCESS = /(?<!\.)[?!]?\.$|(?<!\S\s+)(\??->|::)$/;
const LUA_ACCESS = /(?<!\.)\.$|(?<!\S\s+):$/;
const NUMBER = /(?<![\w$.])\d\w*$/;
const TYPE_ARGUMENTS = /(::)?<([^<>]|<[^<>]*>)*>$/;
// A string that is still open ends with the line. A lone `'` is an apostrophe or a lifetime.
const STRING = /"(\\.|[^"\\])*"?|'(\\.|[^'\\])*'/g;

export interface Place {
  document: TextDocument;
  /** Where the member's name starts, or just after the opening parenthesis. */
  position: Position;
  /** Its line, up to there. */
  lead: string;
  /** The receiver or the callee, if that is a name. */
  subject?: Position;
}

export function memberAt(document: TextDocument, caret: Position): Place | undefined {
  if (caret.character > MAX_LINE_LENGTH) return undefined;
  const lead = document.lineAt(caret).text.slice(0, caret.character).replace(LAST_NAME, "");
  const receiver = lead.replace(document.languageId.startsWith("lua") ? LUA_ACCESS : ACCESS, "");
  if (receiver === lead || NUMBER.test(receiver)) return undefined;
  return placeAt(document, caret.line, lead, receiver);
}

/** The innermost call that is still open. */
export function callAt(document: TextDocument, caret: Position): Place | undefined {
  let depth = 0;
  for (let line = caret.line; line >= Math.max(caret.line - CALL_LINES, 0); line--) {
    const end = line === caret.line ? caret.character : undefined;
    const text = document.lineAt(line).text.slice(0, end);
    if (text.length > MAX_LINE_LENGTH) return undefined;
    const code = text.replace(STRING, (literal) => " ".repeat(literal.length));
    for (const { 0: bracket, index } of [...code.matchAll(/[()]/g)].reverse()) {
      if (bracket === ")" || depth > 0) {
        depth += bracket === ")" ? 1 : -1;
        continue;
      }
      const callee = text.slice(0, index).replace(TYPE_ARGUMENTS, "");
      const place = placeAt(document, line, text.slice(0, index + 1), callee);
      if (place.subject) return place;
    }
  }
  return undefined;
}

/** Whether its line still starts as it did. */
export function isIntact({ document, position, lead }: Place): boolean {
  const hasLine = !document.isClosed && position.line < document.lineCount;
  return hasLine && document.lineAt(position.line).text.startsWith(lead);
}

export function isSame(one: Place, other: Place): boolean {
  const { document, position, lead } = other;
  return one.document === document && one.position.isEqual(position) && one.lead === lead;
}

function placeAt(document: TextDocument, line: number, lead: string, toSubject: string): Place {
  const start = toSubject.search(LAST_NAME);
  const subject = start < toSubject.length ? new Position(line, start) : undefined;
  return { document, position: new Position(line, lead.length), lead, subject };
}
