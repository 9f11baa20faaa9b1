import "../styles/base.css";
import "../styles/controls.css";
import "./report.css";
import { render } from "preact";
import icon from "../icon.svg";
import type { Report } from "../wire";
import { RunPage } from "./run/RunPage";
import { SweepPage } from "./sweep/SweepPage";

const report: Report = JSON.parse(document.getElementById("report")?.textContent ?? "");
document.title = `${report.title} · Refugium`;

render(
  <main class="report">
    <p class="brand">
      <img src={icon} alt="" /> Refugium <span class="dim">report on a {report.about}</span>
    </p>
    {report.about === "run" ? <RunPage run={report} /> : <SweepPage sweep={report} />}
  </main>,
  document.body.appendChild(document.createElement("div")),
);
