/** Where the user has paused suggestions. */

import type { Paused } from "./protocol";
import type { SharedState } from "./sharedState";

export const NOT_PAUSED: Paused = { all: false, languages: [] };

export class Pause {
  readonly onDidChange;

  constructor(private readonly state: SharedState<Paused>) {
    this.onDidChange = state.onDidChange;
  }

  get current(): Paused {
    return this.state.value;
  }

  covers(language: string): boolean {
    return this.current.all || this.current.languages.includes(language);
  }

  toggle(): void {
    this.state.update(({ all, languages }) => ({ all: !all, languages }));
  }

  toggleLanguage(language: string): void {
    this.state.update(({ all, languages }) => {
      const paused = new Set(languages);
      if (!paused.delete(language)) paused.add(language);
      return { all, languages: [...paused] };
    });
  }

  /** Ends each pause that covers `language`. */
  resume(language: string | undefined): void {
    this.state.update(({ languages }) => ({
      all: false,
      languages: languages.filter((paused) => paused !== language),
    }));
  }
}
