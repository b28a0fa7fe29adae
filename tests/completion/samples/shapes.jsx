import React, { useState as useValue } from "react";
import * as paths from "path";

export const LIMIT = 10;

export class Box extends Base {
  static count = 0;
  #secret = /a+/g;

  constructor({ width = 1, ...rest }) {
    super(rest);
    this.width = width;
  }

  get area() {
    return this.width ** 2;
  }
}

export default async function* sum(boxes, [first]) {
  outer: for (const box of boxes) {
    try {
      yield await box?.load(`size ${box.area}\n`, { [first]: 1, deep: true });
    } catch (error) {
      continue outer;
    }
  }
  for (let i = 0; i < LIMIT; i++) {
    switch (typeof i) {
      case "number":
        throw new Error(i ? 1 : 2);
    }
  }
}

export const List = ({ boxes }) => (
  <ul className="list" {...rest}>
    {boxes.map((box) => <Item key={box.id} />)}
  </ul>
);
