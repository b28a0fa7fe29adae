/**
 * An inline completion provider that can be asked again at the same place.
 *
 * VS Code asks each provider once for a position and version, and hiding the suggestion to make it
 * forget would flicker. It does ask a provider that is new, and keeps the old text up meanwhile.
 */

import { commands, type Disposable, type InlineCompletionItemProvider, languages } from "vscode";
import { name, publisher } from "../package.json";
import { SERVED } from "./documents";

type Provide = InlineCompletionItemProvider["provideInlineCompletionItems"];

/** An explicit trigger would keep the old item first. The id matches our newest provider. */
const AS_IF_TYPED = { explicit: false, providerId: `${publisher}.${name}:*` };

export class RefreshableProvider {
  private registration: Disposable;

  constructor(private readonly provide: Provide) {
    this.registration = this.register();
  }

  /** Resolves once the new answer shows, or is no longer wanted. */
  async refresh(): Promise<void> {
    const previous = this.registration;
    this.registration = this.register();
    try {
      await commands.executeCommand("editor.action.inlineSuggest.trigger", AS_IF_TYPED);
    } finally {
      // Not sooner, for VS Code frees an item through its provider.
      previous.dispose();
    }
  }

  dispose(): void {
    this.registration.dispose();
  }

  private register(): Disposable {
    const registration: Disposable = languages.registerInlineCompletionItemProvider(SERVED, {
      provideInlineCompletionItems: (...question) =>
        registration === this.registration ? this.provide(...question) : undefined,
    });
    return registration;
  }
}
