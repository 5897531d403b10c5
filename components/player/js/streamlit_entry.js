// The player's entry point as a Streamlit component: the browser side of streamlit_component.py.

import { Channel } from "../../server/channel.js";
import { Player } from "./player.js";

let currentChannel; // a page has one player

// Streamlit calls this after every script run, and when the theme changes.
export function renderComponent(component) {
  const { parentElement, data } = component;
  if (!parentElement.isConnected) return;
  if (!parentElement.player) {
    currentChannel?.close();
    currentChannel = new Channel(reply => parentElement.player.playback.receiveReply(reply));
    parentElement.channel = currentChannel;
    parentElement.player = new Player(parentElement, data.name, body => parentElement.channel.send(body));
  }
  const { player, channel } = parentElement;
  channel.setComponent(component);
  const themeColor = getComputedStyle(parentElement).getPropertyValue("--st-background-color");
  if (themeColor !== parentElement.themeColor) {
    parentElement.themeColor = themeColor;
    player.updateStyle();
  }
  player.playback.setIdentity(data.identity);
  player.applySeekCommand(data.seek);
  if (data.message) player.showMessage(data.message);
}
