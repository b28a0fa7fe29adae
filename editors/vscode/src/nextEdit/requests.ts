/** Asks the server for a next edit. Only the newest request counts. */

import { CancellationTokenSource, type TextEditor } from "vscode";
import * as lsp from "vscode-languageclient/node";
import { type InlineEdit, inlineEditRequest } from "../protocol";

const AFTER_CHANGE_MS = 150;
/** A server from before next edits does not know the request. */
const HARMLESS: number[] = [lsp.LSPErrorCodes.RequestCancelled, lsp.ErrorCodes.MethodNotFound];

export class Requests {
  private timer: NodeJS.Timeout | undefined;
  private pending: CancellationTokenSource | undefined;

  constructor(
    private readonly client: lsp.LanguageClient,
    private readonly onAnswer: (edit: InlineEdit | undefined) => void,
  ) {}

  askSoon(editor: TextEditor): void {
    this.cancel();
    this.timer = setTimeout(() => this.ask(editor), AFTER_CHANGE_MS);
  }

  async ask({ document, selection }: TextEditor): Promise<void> {
    this.cancel();
    if (document.isClosed) return;
    this.pending = new CancellationTokenSource();
    const { token } = this.pending;
    const convert = this.client.code2ProtocolConverter;
    const params = {
      textDocument: convert.asVersionedTextDocumentIdentifier(document),
      position: convert.asPosition(selection.active),
    };
    const reply = await this.client
      .sendRequest(inlineEditRequest, params, token)
      .catch((error) => this.log(error));
    if (token.isCancellationRequested) return;
    this.pending = undefined;
    this.onAnswer(reply?.edits[0]);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.pending?.cancel();
    this.pending = undefined;
  }

  private log(error: unknown): undefined {
    const isHarmless = error instanceof lsp.ResponseError && HARMLESS.includes(error.code);
    if (!isHarmless && this.client.isRunning()) {
      this.client.error("A request for a next edit failed.", error);
    }
  }
}
