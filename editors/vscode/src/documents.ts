/** Which documents the server sees. */

import { languages, type TextDocument } from "vscode";

export const SERVED = ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme }));

export function isServed(document: TextDocument): boolean {
  return languages.match(SERVED, document) > 0;
}
