/** Which documents the server sees. */

import { languages, type TextDocument, Uri } from "vscode";

const MESSAGE_BOX = "vscode-scm";

export const SERVED = [
  ...["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme })),
  { scheme: MESSAGE_BOX, language: "scminput" },
];

export function isServed(document: TextDocument): boolean {
  return languages.match(SERVED, document) > 0;
}

/** The one in the Source Control view. To extensions it is no editor, so its caret is unknown. */
export function isMessageBox(document: TextDocument): boolean {
  return document.uri.scheme === MESSAGE_BOX;
}

/** The message box goes by a name in its repository, whose settings and changes then count. */
export function uriForServer(uri: Uri): string {
  const root = uri.scheme === MESSAGE_BOX && new URLSearchParams(uri.query).get("rootUri");
  if (!root) return uri.toString();
  return Uri.joinPath(Uri.parse(root), ".git", "COMMIT_EDITMSG")
    .with({ query: uri.path })
    .toString();
}
