// Spends its time in two functions, and allocates outside the collected heap in a third.
function mix(rounds) {
    let value = 1;
    for (let round = 0; round < rounds; round++) value = (value * 31 + round) % 1000003; // mix
    return value;
}

function hoard() {
    return Buffer.allocUnsafeSlow(7654321);
}

function drive() {
    const until = process.cpuUsage().user + 600000;
    while (process.cpuUsage().user < until) mix(3000000);
}

drive();
console.log(hoard().length, process.execArgv, process.env.NODE_OPTIONS);
