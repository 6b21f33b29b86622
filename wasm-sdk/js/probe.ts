import type { ImageSource } from "./input.js";
import type { Template } from "./template.js";

/** An image of a finger, or a template already made from one. */
export type Print = ImageSource | Template;
