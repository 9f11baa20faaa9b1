const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** `1,234,567` */
export const grouped = (value: number) => GROUPED.format(value);

/** `1.23M` */
export const compact = (value: number) => COMPACT.format(value).replace("K", "k");

export const percent = (share: number) => PERCENT.format(share);

export const dated = (milliseconds: number) => WHEN.format(milliseconds);

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
