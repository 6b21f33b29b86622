import type { Request } from "../protocol.js";
import { serve } from "./service.js";

addEventListener("message", ({ data }: MessageEvent<Request>) => serve(data, (reply) => postMessage(reply)));

// A rejection that nothing awaits would leave a request unanswered. As an error, it reaches the page.
addEventListener("unhandledrejection", ({ reason }) => reportError(reason));
