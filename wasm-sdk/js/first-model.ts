// The model of release 0.1.0, which the package keeps so that its templates stay of use.

/** Its identity. */
export const FIRST_MODEL = "1b16ad7362e27fd51398b2c8cd9fb9b3";
