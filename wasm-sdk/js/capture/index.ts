export type { SensorPort } from "./serial/port.js";
export { openSensor } from "./serial/sensor.js";
export type { Sensor, SensorOptions, TouchOptions } from "./serial/sensor.js";
