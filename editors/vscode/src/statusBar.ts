/** Says what the server is doing, or why nothing appears. */

import {
  Disposable,
  StatusBarAlignment,
  type TextDocument,
  ThemeColor,
  window,
  workspace,
} from "vscode";
import { isServed } from "./documents";
import type { Pause } from "./pause";
import type { Status } from "./protocol";
import type { Server } from "./server";

interface Look {
  icon: string;
  label?: string;
  detail: string;
}

export function showStatus(server: Server, pause: Pause): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "infilld";
  item.command = {
    title: "Commands",
    command: "workbench.action.quickOpen",
    arguments: [">infilld: "],
  };

  function draw(): void {
    const { status } = server;
    const failed = status.state === "error";
    const reasonForSilence = !failed && silenced(pause, window.activeTextEditor?.document);
    const { icon, label, detail } = reasonForSilence || lookOf(status);
    item.text = label ? `$(${icon}) infilld: ${label}` : `$(${icon}) infilld`;
    item.tooltip = detail;
    item.backgroundColor = failed ? new ThemeColor("statusBarItem.errorBackground") : undefined;
  }

  draw();
  item.show();
  return Disposable.from(
    item,
    server.onDidChangeStatus(draw),
    pause.onDidChange(draw),
    window.onDidChangeActiveTextEditor(draw),
    // This is also how a change of language is announced.
    workspace.onDidOpenTextDocument(draw),
    workspace.onDidChangeConfiguration(draw),
  );
}

function silenced(pause: Pause, document: TextDocument | undefined): Look | undefined {
  if (pause.current.all) {
    return { icon: "debug-pause", label: "paused", detail: "Paused everywhere. Click to resume." };
  }
  if (!document || document.uri.scheme === "output") return undefined;
  if (pause.covers(document.languageId)) {
    const detail = `Paused for ${document.languageId}. Click to resume.`;
    return { icon: "debug-pause", label: "paused", detail };
  }
  if (!isServed(document)) {
    return {
      icon: "circle-slash",
      detail: "Only files, unnamed buffers and notebooks get suggestions.",
    };
  }
  if (!workspace.getConfiguration("editor", document).get("inlineSuggest.enabled")) {
    const detail = "Turn on editor.inlineSuggest.enabled to get suggestions while typing.";
    return { icon: "circle-slash", label: "off", detail };
  }
  return undefined;
}

function lookOf({ state, message, percent, busy, model, device }: Status): Look {
  switch (state) {
    case "error":
      return { icon: "error", label: "error", detail: message };
    case "fallback":
      return { icon: "warning", label: "no model", detail: message };
    case "loading": {
      const label = percent == null ? "loading" : `downloading ${Math.floor(percent)}%`;
      return { icon: "loading~spin", label, detail: message };
    }
    default: {
      const restingIcon = message ? "info" : "check";
      const detail = `${busy ? "Working" : "Ready"}: ${model} on ${device}. ${message}`.trim();
      return { icon: busy ? "ellipsis" : restingIcon, detail };
    }
  }
}
