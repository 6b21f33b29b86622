import { createEngine, type Engine, RidgeprintError, type Template } from "../../index.js";
import { abortable } from "../failures.js";
import { type Capture, captureFromCamera, type Sight } from "./capture.js";
import { type CameraMessages, ENGLISH, type MessageKey } from "./messages.js";
import { View } from "./view.js";

/** Its `detail` is the template. */
export type CaptureEvent = CustomEvent<Template> & Pick<Capture, "image">;

export type CameraState = "idle" | "starting" | "live" | "reading" | "captured" | "failed";

/** Advice that changed with every frame could be neither read nor spoken. */
const LEAST_ADVICE_MS = 1200;
const UNREADABLE = ["unsupported-format", "corrupt-image", "image-too-large", "invalid-argument"];

/** On a server there is nothing to extend, and the module must still load. */
const Base = ((globalThis as { HTMLElement?: unknown }).HTMLElement ?? Object) as typeof HTMLElement;

/** `<ridgeprint-camera>`: a viewfinder with advice, which raises `capture` by itself. */
export class RidgeprintCamera extends Base {
  /** The app's engine, or a promise of it. Without one, the element makes its own when it needs it. */
  declare engine: Engine | Promise<Engine> | undefined;

  readonly #view = new View(this.attachShadow({ mode: "open", delegatesFocus: true }));
  readonly #watcher = new IntersectionObserver((entries) => {
    this.#isOnScreen = entries.at(-1)?.isIntersecting ?? false;
    this.#runIfSeen();
  });
  #messages = ENGLISH;
  #ownEngine: Promise<Engine> | undefined;
  #state: CameraState = "idle";
  #said: { keys: MessageKey[]; atMs: number } = { keys: ["idle"], atMs: 0 };
  #isWanted = false;
  #isOnScreen = false;
  #job: AbortController | undefined;

  constructor() {
    super();
    const { toggle, pick, picker } = this.#view;
    toggle.onclick = () => (this.#isWanted ? this.stop() : this.start());
    pick.onclick = () => {
      // A phone's camera app cannot have the camera while this page does.
      if (this.#isWanted) this.stop();
      picker.click();
    };
    picker.onchange = () => {
      const [photo] = picker.files ?? [];
      picker.value = "";
      if (photo) this.#read(photo);
    };
    // A page may set this before the element is defined, which would hide the accessor.
    const early = Object.getOwnPropertyDescriptor(this, "messages");
    Reflect.deleteProperty(this, "messages");
    if (early) this.messages = early.value as Partial<CameraMessages>;
  }

  /** Also the attribute `state`, for styling. */
  get state(): CameraState {
    return this.#state;
  }

  /** Its words. Those that are left out stay English. */
  get messages(): CameraMessages {
    return { ...this.#messages };
  }

  set messages(messages: Partial<CameraMessages>) {
    this.#messages = { ...ENGLISH, ...messages };
    this.#write();
  }

  /** Runs the camera, whenever the element is on screen, until there is a capture. */
  start(): void {
    if (this.#isWanted) return;
    this.#isWanted = true;
    this.#halt();
    this.#runIfSeen();
  }

  /** Releases the camera. */
  stop(): void {
    this.#isWanted = false;
    this.#halt();
  }

  connectedCallback(): void {
    this.#show(this.#state, ...this.#said.keys);
    this.#watcher.observe(this);
    document.addEventListener("visibilitychange", this.#runIfSeen);
    if (!this.hasAttribute("manual")) this.start();
  }

  disconnectedCallback(): void {
    this.#watcher.disconnect();
    document.removeEventListener("visibilitychange", this.#runIfSeen);
    this.#isOnScreen = false;
    this.stop();
    this.#ownEngine?.then(
      (engine) => engine.dispose(),
      () => undefined,
    );
    this.#ownEngine = undefined;
  }

  /** A camera that nobody can see the picture of is not left on. */
  readonly #runIfSeen = (): void => {
    if (!this.#isWanted) return;
    if (!this.#isOnScreen || document.hidden) this.#halt();
    else if (!this.#job) {
      this.#perform("starting", (engine, signal) =>
        captureFromCamera(engine, {
          signal,
          video: this.#view.video,
          deviceId: this.getAttribute("device-id") ?? undefined,
          onFrame: (sight) => !signal.aborted && this.#advise(sight),
        }),
      );
    }
  };

  #read(image: File): void {
    this.stop();
    this.#perform("reading", async (engine, signal) => ({
      image,
      template: await engine.extract(image, { source: "photo", signal }),
    }));
  }

  #perform(
    state: "starting" | "reading",
    work: (engine: Engine, signal: AbortSignal) => Promise<Capture>,
  ): void {
    const { signal } = (this.#job = new AbortController());
    this.#show(state, state);
    const finish = (event: Event, ...shown: [CameraState, ...MessageKey[]]): void => {
      if (signal.aborted) return;
      [this.#isWanted, this.#job] = [false, undefined];
      this.#show(...shown);
      this.dispatchEvent(event);
    };
    abortable(this.#engine(), signal)
      .then((engine) => work(engine, signal))
      .then(
        ({ template, image }) => {
          const event = new CustomEvent("capture", { detail: template, bubbles: true, composed: true });
          finish(Object.assign(event, { image }), "captured", "captured");
        },
        (error: unknown) =>
          finish(new CustomEvent("error", { detail: error }), "failed", ...wordsFor(error, state)),
      );
  }

  async #engine(): Promise<Engine> {
    if (this.engine) return this.engine;
    const assetsUrl = this.getAttribute("assets-url");
    const own = (this.#ownEngine ??= createEngine(assetsUrl === null ? {} : { assetsUrl }));
    own.catch(() => this.#ownEngine === own && (this.#ownEngine = undefined));
    return own;
  }

  #halt(): void {
    this.#job?.abort();
    this.#job = undefined;
    this.#show("idle", "idle");
  }

  #advise(sight: Sight): void {
    const key = sight.advice?.reason ?? "steady";
    const isDue = this.#state !== "live" || performance.now() - this.#said.atMs >= LEAST_ADVICE_MS;
    if (isDue && key !== this.#said.keys[0]) this.#show("live", key);
    this.#view.draw(sight);
  }

  #show(state: CameraState, ...keys: MessageKey[]): void {
    this.#state = state;
    this.#said = { keys, atMs: performance.now() };
    this.setAttribute("state", state);
    this.#view.showViewfinder(state === "starting" || state === "live");
    this.#write();
  }

  #write(): void {
    const [words, { advice, toggle, pick, group }] = [this.#messages, this.#view];
    advice.textContent = this.#said.keys.map((key) => words[key]).join(" ");
    toggle.textContent = words[this.#isWanted ? "stop" : this.#state === "failed" ? "again" : "start"];
    pick.textContent = words.pick;
    group.ariaLabel = words.label;
  }
}

function wordsFor(error: unknown, state: "starting" | "reading"): MessageKey[] {
  if (!(error instanceof RidgeprintError)) return ["failed"];
  if (error.reason) return ["photo-refused", error.reason];
  if (error.code === "blank-image") return ["photo-refused", "show-fingertips"];
  if (state === "reading" && UNREADABLE.includes(error.code)) return ["photo-unreadable"];
  return [error.code in ENGLISH ? (error.code as MessageKey) : "failed"];
}
