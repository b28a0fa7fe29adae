/** Tells the server where the caret rests: it reads ahead there, and its status is about that file. */

import { Disposable, type TextEditorSelectionChangeEvent, window, workspace } from "vscode";
import { isServed } from "./documents";
import { didFocus } from "./protocol";
import type { Server } from "./server";

const REST_MS = 300;
/** Another line needs another prompt. This is just longer than a held arrow key takes to repeat. */
const NEW_LINE_REST_MS = 60;
/** A move this soon after an edit is the edit's own. */
const EDIT_ECHO_MS = 50;

export function reportFocus(server: Server): Disposable {
  let resting: NodeJS.Timeout | undefined;
  let editedAt = 0;
  /** Where the server last heard of the caret, from here or through a request. */
  let knownLine: number | undefined;

  function report(): void {
    clearTimeout(resting);
    const { client } = server;
    const editor = window.activeTextEditor;
    if (!client || !editor || !isServed(editor.document)) return;
    const { asTextDocumentPositionParams } = client.code2ProtocolConverter;
    const place = asTextDocumentPositionParams(editor.document, editor.selection.active);
    knownLine = place.position.line;
    void client.sendNotification(didFocus, place);
  }

  function moved({ textEditor }: TextEditorSelectionChangeEvent): void {
    if (textEditor !== window.activeTextEditor) return;
    clearTimeout(resting);
    const { line } = textEditor.selection.active;
    if (Date.now() - editedAt <= EDIT_ECHO_MS) knownLine = line;
    else resting = setTimeout(report, line === knownLine ? REST_MS : NEW_LINE_REST_MS);
  }

  return Disposable.from(
    server.onDidStart(report),
    window.onDidChangeActiveTextEditor(report),
    window.onDidChangeWindowState(({ focused, active }) => focused && active && report()),
    window.onDidChangeTextEditorSelection(moved),
    // A change of language opens the document anew, and the server must hear that first.
    workspace.onDidOpenTextDocument((document) => {
      if (document !== window.activeTextEditor?.document) return;
      clearTimeout(resting);
      resting = setTimeout(report, REST_MS);
    }),
    workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      // Undo and redo, which have a reason, may take the caret anywhere.
      const isEdit = contentChanges.length > 0 && reason === undefined;
      if (isEdit && document === window.activeTextEditor?.document) editedAt = Date.now();
    }),
    new Disposable(() => clearTimeout(resting)),
  );
}
