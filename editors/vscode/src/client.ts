/** The LSP conversation with one server process. */

import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { forEveryCursor, placeCaret } from "./carets";
import { SERVED } from "./documents";
import { startedAfterEmoji } from "./emoji";
import type { Pause } from "./pause";
import { didChangeStatus, PLACE_CARET, type Status } from "./protocol";
import { type Settings, serverSettings } from "./settings";

export interface Host {
  log: vscode.LogOutputChannel;
  pause: Pause;
  report(status: Status): void;
  notify(notice: lsp.ShowMessageParams): void;
}

export class Client extends lsp.LanguageClient {
  /** The document that the status's `last_request` is about. */
  lastAskedAbout: vscode.TextDocument | undefined;

  constructor(
    child: ChildProcess,
    readonly initialSettings: Settings,
    private readonly host: Host,
  ) {
    super("infilld", "infilld", async () => child, {
      documentSelector: SERVED,
      outputChannel: host.log,
      // A snippet places the caret before the next keystroke; a command comes too late.
      initializationOptions: { caret: "snippet", ...initialSettings },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true }),
      },
      middleware: {
        provideInlineCompletionItems: (document, position, context, token) =>
          this.suggest(document, position, context, token),
        executeCommand: (command, args, next) =>
          command === PLACE_CARET ? placeCaret(args[0], args[1], args[2]) : next(command, args),
        workspace: { configuration: ({ items }) => items.map(serverSettings) },
      },
    });
    this.onNotification(didChangeStatus, host.report);
    this.onNotification(lsp.ShowMessageNotification.type, host.notify);
  }

  /** Only logs. The status bar tells the user, and gives the fix. */
  override error(message: string, data?: unknown): void {
    super.error(message, data instanceof Error ? data.message : data, false);
  }

  private async suggest(
    document: vscode.TextDocument,
    position: vscode.Position,
    context: vscode.InlineCompletionContext,
    token: vscode.CancellationToken,
  ): Promise<vscode.InlineCompletionItem[] | vscode.InlineCompletionList | undefined> {
    const automatic = context.triggerKind === vscode.InlineCompletionTriggerKind.Automatic;
    if (automatic && this.host.pause.covers(document.languageId)) return [];
    const params = {
      ...this.code2ProtocolConverter.asInlineCompletionParams(document, position, context),
      formattingOptions: indentationOf(document),
    };
    const lineBefore = document.lineAt(position).text.slice(0, position.character);
    const hasSeveralCursors = (editorOf(document)?.selections.length ?? 0) > 1;
    this.lastAskedAbout = document;
    try {
      const reply = await this.sendRequest(lsp.InlineCompletionRequest.type, params, token);
      const items = (Array.isArray(reply) ? reply : (reply?.items ?? [])).map((item) =>
        hasSeveralCursors
          ? forEveryCursor(item, position)
          : startedAfterEmoji(item, lineBefore, params.textDocument.uri),
      );
      return await this.protocol2CodeConverter.asInlineCompletionResult(items, token);
    } catch (error) {
      if (!token.isCancellationRequested && !isSuperseded(error) && this.isRunning()) {
        this.error("A request for a suggestion failed.", error);
        this.host.report({ state: "error", message: `${error}. Run "infilld: Show Log".` });
      }
      return [];
    }
  }
}

function isSuperseded(error: unknown): boolean {
  return error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.RequestCancelled;
}

function editorOf(document: vscode.TextDocument): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((shown) => shown?.document === document);
}

function indentationOf(document: vscode.TextDocument): lsp.FormattingOptions | undefined {
  const editor = editorOf(document);
  const { tabSize, insertSpaces } = editor?.options ?? {};
  return editor && { tabSize: Number(tabSize), insertSpaces: Boolean(insertSpaces) };
}
