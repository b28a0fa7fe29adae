/**
 * Tells infilld what the document's own language server knows: the members and the signature at
 * the caret. Each place is asked about once, and nothing waits for the answer.
 */

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { didFindMembers, didFindSignature, type Finding } from "../protocol";
import { membersAmong, onOneLine } from "./members";
import { callAt, isIntact, isSame, memberAt, type Place } from "./places";

/**
 * Pyright, gopls and rust-analyzer call every list incomplete, to be asked again on each key. Of a
 * type that they know, they give every member.
 */
const ALWAYS_INCOMPLETE = ["python", "go", "rust"];

type Topic = "members" | "signature";

export class Findings {
  private readonly places: Partial<Record<Topic, Place>> = {};

  constructor(private readonly client: lsp.LanguageClient) {}

  follow(document: vscode.TextDocument, caret: vscode.Position): void {
    this.moveTo("members", memberAt(document, caret), (place) => this.findMembers(place));
    this.moveTo("signature", callAt(document, caret), (place) => this.findSignature(place));
  }

  private moveTo(topic: Topic, place: Place | undefined, find: (at: Place) => Promise<void>): void {
    const last = this.places[topic];
    if (place && last && isSame(place, last)) return;
    this.places[topic] = place;
    // The failure of another extension is for that one to report.
    if (place) find(place).catch((error) => this.client.debug(`Found no ${topic}.`, error, false));
  }

  /** VS Code cannot cancel these commands, so a late answer is dropped. */
  private isWanted(place: Place): boolean {
    return Object.values(this.places).includes(place) && isIntact(place);
  }

  private async findMembers(place: Place): Promise<void> {
    const list = await ask<vscode.CompletionList>("CompletionItem", place, place.position);
    const { members, isCut } = membersAmong(list?.items ?? []);
    if (members.length === 0 || !this.isWanted(place)) return;
    const uris = await locateType(place);
    if (!this.isWanted(place)) return;
    const isWhole =
      !list?.isIncomplete ||
      (ALWAYS_INCOMPLETE.includes(place.document.languageId) && uris.length > 0);
    const finding = { ...this.findingAt(place, uris), members, isIncomplete: isCut || !isWhole };
    await this.client.sendNotification(didFindMembers, finding);
  }

  private async findSignature(place: Place): Promise<void> {
    const help = await ask<vscode.SignatureHelp>("SignatureHelp", place, place.position);
    const label = onOneLine((help?.signatures[help.activeSignature] ?? help?.signatures[0])?.label);
    if (!label || !this.isWanted(place)) return;
    const uris = await locate("Definition", place);
    if (!this.isWanted(place)) return;
    await this.client.sendNotification(didFindSignature, { ...this.findingAt(place, uris), label });
  }

  private findingAt({ document, position }: Place, uris: vscode.Uri[]): Finding {
    const { asTextDocumentPositionParams, asUri } = this.client.code2ProtocolConverter;
    const definedIn = [...new Set(uris.map((uri) => asUri(uri)))];
    return { ...asTextDocumentPositionParams(document, position), definedIn };
  }
}

function ask<T>(provider: string, { document }: Place, position: vscode.Position) {
  const command = `vscode.execute${provider}Provider`;
  return vscode.commands.executeCommand<T | undefined>(command, document.uri, position);
}

/** The files in which the receiver or the callee has a definition of some kind. */
async function locate(kind: "Definition" | "TypeDefinition", place: Place): Promise<vscode.Uri[]> {
  type Found = (vscode.Location | vscode.LocationLink)[];
  const found = place.subject && (await ask<Found>(kind, place, place.subject));
  return (found ?? []).map((each) => ("uri" in each ? each.uri : each.targetUri));
}

async function locateType(place: Place): Promise<vscode.Uri[]> {
  const types = await locate("TypeDefinition", place);
  if (types.length > 0) return types;
  const others = await locate("Definition", place);
  // A variable of this file may have its type from any other, even an excluded one.
  return others.some((uri) => uri.toString() === place.document.uri.toString()) ? [] : others;
}
