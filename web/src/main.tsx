import "./styles/base.css";
import "./styles/controls.css";
import { render } from "preact";
import { App } from "./App";
import { followWorldLinks } from "./lab/worldLinks";
import "./styles/phone.css";

followWorldLinks();
render(<App />, document.body);
