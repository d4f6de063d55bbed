// Answers on the given port after so many milliseconds. A worker's timers are not slowed in a hidden tab.
onmessage = ({ data, ports: [port] }) => {
  setTimeout(() => {
    port.postMessage(null);
    port.close();
  }, Math.min(data, 2 ** 31 - 1));
};
