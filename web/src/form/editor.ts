// The editor of rules.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** It only colours the text. The engine is what reads it. */
const language = StreamLanguage.define({
  token(stream) {
    if (stream.match(/#.*/)) return "comment";
    if (stream.match(/(let|start|if|then|else|repeat|for|in|end|and|or|not)\b/)) return "keyword";
    if (stream.match(/(\d*d\d+(k[hl]\d+)?|\d+(\.\d+)?)\b/)) return "number";
    if (!stream.match(/\w+/)) stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "#" } },
});

const NOT_TYPED = Annotation.define<true>();

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, onType: (rules: string) => void) {
    const tell = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const isTyped = !transactions.some((transaction) => transaction.annotation(NOT_TYPED));
      if (docChanged && isTyped) onType(state.doc.toString());
    });
    this.view = new EditorView({
      parent,
      extensions: [
        language,
        syntaxHighlighting(classHighlighter),
        lineNumbers(),
        history(),
        bracketMatching(),
        // Tab is left to move the focus.
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Rules" }),
        tell,
      ],
    });
  }

  show(rules: string) {
    const { doc } = this.view.state;
    if (doc.toString() === rules) return;
    const changes = { from: 0, to: doc.length, insert: rules };
    this.view.dispatch({ changes, annotations: NOT_TYPED.of(true) });
  }

  /** Marks an error in place, or with no place takes the mark away. */
  mark(place: [from: number, to: number] | null | undefined, message: string) {
    const { state } = this.view;
    const [from, to] = (place ?? []).map((end) => Math.min(end, state.doc.length));
    const isMarked = from !== undefined && to !== undefined;
    this.view.dispatch(
      setDiagnostics(state, isMarked ? [{ from, to, message, severity: "error" }] : []),
    );
    this.view.contentDOM.ariaInvalid = String(isMarked);
  }
}
