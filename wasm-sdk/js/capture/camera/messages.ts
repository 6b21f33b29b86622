/** Every word that the element shows or speaks. */
export const ENGLISH = {
  label: "Fingerprint camera",
  start: "Use the camera",
  again: "Try the camera again",
  stop: "Stop the camera",
  pick: "Take or choose a photo",

  idle: "The camera is off.",
  starting: "Starting the camera. Allow it if your browser asks.",
  steady: "That is good. Keep still.",
  reading: "Looking at the photo.",
  captured: "Captured. The camera is off.",

  "show-fingertips": "Show the pads of four fingers, side by side.",
  "one-hand": "Show one hand only.",
  closer: "Bring your fingers closer.",
  "hold-still": "Hold still. If it stays blurred, move back a little.",
  "more-light": "Find more light.",
  "less-glare": "Tilt your fingers out of the glare.",

  "camera-refused": "The camera is not allowed. Allow it in this site's settings, or use a photo.",
  "no-camera": "No camera is connected. Use a photo instead.",
  "camera-in-use": "The camera could not start. Close any other app that uses it, or use a photo.",
  "camera-unavailable": "The live camera works only on a secure (HTTPS) page. Use a photo instead.",
  "camera-too-coarse":
    "This camera cannot see the ridges of a finger. Use a phone's rear camera, or a photo from one.",
  "photo-refused": "That photo cannot be used.",
  "photo-unreadable": "That file cannot be read as a photo. Choose a JPEG, PNG or WebP file.",
  failed: "Something went wrong. Check the connection, and try again.",
};

export type CameraMessages = typeof ENGLISH;
export type MessageKey = keyof CameraMessages;
