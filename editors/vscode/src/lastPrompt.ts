/** Shows the last prompt in a read-only document, which the server never sees. */

import { type Disposable, Uri, ViewColumn, window, workspace } from "vscode";
import { lastPromptRequest } from "./protocol";
import type { Server } from "./server";

const SCHEME = "infilld";

export function provideLastPrompt(server: Server): Disposable {
  return workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent() {
      const prompt = await server.client?.sendRequest(lastPromptRequest);
      return prompt?.text ?? "No prompt has been sent yet.";
    },
  });
}

export async function showLastPrompt(): Promise<void> {
  // VS Code keeps a document's text by its address, so each showing needs a new one.
  const uri = Uri.from({ scheme: SCHEME, path: "Last prompt", query: String(Date.now()) });
  await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside });
}
