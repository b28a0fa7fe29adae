/** Tells the server where the caret rests: it reads ahead there, and its status is about that file. */

import { Disposable, type TextEditorSelectionChangeEvent, window, workspace } from "vscode";
import { isServed } from "./documents";
import { didFocus } from "./protocol";
import type { Server } from "./server";

const REST_MS = 300;
/** A move this soon after an edit is the edit's own. */
const EDIT_ECHO_MS = 50;

export function reportFocus(server: Server): Disposable {
  let resting: NodeJS.Timeout | undefined;
  let editedAt = 0;

  function report(): void {
    clearTimeout(resting);
    const { client } = server;
    const editor = window.activeTextEditor;
    if (!client || !editor || !isServed(editor.document)) return;
    const { asTextDocumentPositionParams } = client.code2ProtocolConverter;
    const place = asTextDocumentPositionParams(editor.document, editor.selection.active);
    void client.sendNotification(didFocus, place);
  }

  function moved({ textEditor }: TextEditorSelectionChangeEvent): void {
    if (textEditor !== window.activeTextEditor) return;
    clearTimeout(resting);
    if (Date.now() - editedAt > EDIT_ECHO_MS) resting = setTimeout(report, REST_MS);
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
    workspace.onDidChangeTextDocument(({ document }) => {
      if (document === window.activeTextEditor?.document) editedAt = Date.now();
    }),
    new Disposable(() => clearTimeout(resting)),
  );
}
