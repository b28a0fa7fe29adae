/** Where the user has paused suggestions. It is remembered when the window closes. */

import { EventEmitter, type Memento } from "vscode";
import type { Paused } from "./protocol";

const KEY = "paused";

export class Pause {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private paused: Paused;

  constructor(private readonly storage: Memento) {
    this.paused = storage.get(KEY, { all: false, languages: [] });
  }

  get current(): Paused {
    return this.paused;
  }

  covers(language: string): boolean {
    return this.paused.all || this.paused.languages.includes(language);
  }

  toggle(): void {
    this.change({ all: !this.paused.all });
  }

  toggleLanguage(language: string): void {
    const languages = new Set(this.paused.languages);
    if (!languages.delete(language)) languages.add(language);
    this.change({ languages: [...languages] });
  }

  private change(part: Partial<Paused>): void {
    this.paused = { ...this.paused, ...part };
    void this.storage.update(KEY, this.paused);
    this.changed.fire();
  }
}
