import type { WorldInfo } from "../../wire";

export interface DialogProps {
  about: WorldInfo;
  onClose: () => void;
}
