/** Offers the edit that follows a change, and says what Tab and Esc do with it. */

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { isServed } from "../documents";
import { didDismissInlineEdit, didShowInlineEdit, type InlineEdit } from "../protocol";
import { ContextKey } from "./contextKey";
import { Offer } from "./offer";
import { Requests } from "./requests";
import { View } from "./view";

const { window, workspace } = vscode;

export class NextEdits implements lsp.StaticFeature {
  private offer: Offer | undefined;
  private lastShown: Offer | undefined;
  /** Where Tab last put the caret. There, Tab goes on with the edits, and does not indent. */
  private landing: vscode.Position | undefined;
  /** From applying an edit to the answer about the next. An early Tab must not end up in the code. */
  private isBetweenEdits = false;
  /** Tabs take turns, for a jump to another file takes a while. */
  private turn = Promise.resolve();

  private readonly requests: Requests;
  private readonly isVisible = new ContextKey("infilld.nextEditVisible");
  private readonly takesTab = new ContextKey("infilld.nextEditTakesTab");
  private view: View | undefined;
  private listeners: vscode.Disposable | undefined;

  constructor(private readonly client: lsp.LanguageClient) {
    this.requests = new Requests(client, (edit) => this.show(edit));
  }

  tab(): Promise<void> {
    const { offer } = this;
    const editor = window.activeTextEditor;
    // The context key lags behind a quick typist.
    if (!editor || !this.wantsTabIn(editor)) return ordinaryTab();
    this.turn = this.turn
      .then(() => offer && this.jumpOrApply(offer))
      .catch((error) => {
        this.withdraw();
        this.client.error("A next edit failed.", error);
      });
    return this.turn;
  }

  dismiss(): void {
    const item = this.offer?.item;
    this.withdraw();
    if (item) void this.client.sendNotification(didDismissInlineEdit, { item });
  }

  /** Ends the offer, and any request for one. */
  withdraw(): void {
    this.requests.cancel();
    this.landing = undefined;
    this.show(undefined);
  }

  fillClientCapabilities(): void {}

  initialize(): void {
    this.view = new View();
    this.listeners = vscode.Disposable.from(
      this.view,
      workspace.onDidChangeTextDocument((change) => this.changed(change)),
      workspace.onDidCloseTextDocument((gone) => gone === this.offer?.document && this.withdraw()),
      window.onDidChangeActiveTextEditor((editor) => this.switchedTo(editor)),
      window.onDidChangeVisibleTextEditors(() => this.draw()),
      window.onDidChangeTextEditorSelection(() => this.draw()),
      window.onDidChangeTextEditorVisibleRanges(() => this.draw()),
    );
  }

  getState(): lsp.FeatureState {
    return { kind: "static" };
  }

  clear(): void {
    this.withdraw();
    this.listeners?.dispose();
  }

  private changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length === 0 || !isServed(document)) return;
    const editor = window.activeTextEditor;
    const isOurOwn = this.isBetweenEdits && document === this.offer?.document;
    if (isOurOwn) this.offer = undefined;
    else if (document === editor?.document || document === this.offer?.document) this.withdraw();
    if (document === editor?.document) this.requests.askSoon(editor);
  }

  /** No editor is active for a moment while a jump opens another file. */
  private switchedTo(editor: vscode.TextEditor | undefined): void {
    if (editor && editor.document !== this.offer?.document) this.withdraw();
    else this.draw();
  }

  private show(item: InlineEdit | undefined): void {
    this.offer = item && Offer.of(item);
    this.isBetweenEdits = false;
    this.draw();
  }

  private draw(): void {
    const { offer } = this;
    const editor = window.activeTextEditor;
    const takesTab = editor !== undefined && this.wantsTabIn(editor);
    const isOnScreen = window.visibleTextEditors.some((shown) => offer?.isOnScreenIn(shown));
    // Out of sight there is only the hint, which would be untrue where Tab indents.
    const visible = isOnScreen || takesTab ? offer : undefined;
    this.takesTab.set(takesTab);
    this.isVisible.set(visible !== undefined);
    this.view?.draw(visible);
    if (visible && visible !== this.lastShown) {
      this.lastShown = visible;
      void this.client.sendNotification(didShowInlineEdit, { item: visible.item });
    }
  }

  private wantsTabIn(editor: vscode.TextEditor): boolean {
    if (this.isBetweenEdits) return !this.landing || this.hasLandedIn(editor);
    return this.offer !== undefined && (this.hasLandedIn(editor) || !isInIndentation(editor));
  }

  private hasLandedIn({ selection }: vscode.TextEditor): boolean {
    return this.landing?.isEqual(selection.active) ?? false;
  }

  private async jumpOrApply(offer: Offer): Promise<void> {
    const editor = window.activeTextEditor;
    if (offer !== this.offer || !editor) return;
    const isInSight = offer.isOnScreenIn(editor) || this.hasLandedIn(editor);
    return offer.isOnCaretLineIn(editor) && isInSight
      ? this.apply(offer, editor)
      : this.jump(offer, editor);
  }

  private async jump(
    { document, range: { start } }: Offer,
    from: vscode.TextEditor,
  ): Promise<void> {
    this.landing = start;
    const caret = new vscode.Selection(start, start);
    const editor = document === from.document ? from : await open(document, caret);
    editor.selection = caret;
    editor.revealRange(caret, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private async apply(offer: Offer, editor: vscode.TextEditor): Promise<void> {
    this.isBetweenEdits = true;
    this.landing = undefined;
    if (!(await offer.applyIn(editor))) return this.show(undefined);
    this.landing = editor.selection.active;
    this.draw();
    // The didChange is on its way already: VS Code announces a change before it confirms it.
    if (offer.item.command) this.execute(offer.item.command);
    void this.requests.ask(editor);
  }

  private execute({ command, arguments: args }: lsp.Command): void {
    this.client
      .sendRequest(lsp.ExecuteCommandRequest.type, { command, arguments: args })
      .catch((error) => this.client.error(`${command} failed.`, error));
  }
}

export async function ordinaryTab(): Promise<void> {
  await vscode.commands.executeCommand("tab");
}

function isInIndentation({ document, selection: { active } }: vscode.TextEditor): boolean {
  return active.character <= document.lineAt(active).firstNonWhitespaceCharacterIndex;
}

/** In the editor group that shows it already, if there is one. */
function open(document: vscode.TextDocument, selection: vscode.Range): Thenable<vscode.TextEditor> {
  const shown = window.visibleTextEditors.find((editor) => editor.document === document);
  return window.showTextDocument(document, { viewColumn: shown?.viewColumn, selection });
}
