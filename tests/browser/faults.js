// What a designer would call broken on a page, as far as geometry can tell.
() => {
    const faults = [], box = node => node.getBoundingClientRect(), slack = 1.5;
    const main = document.querySelector('[data-testid=stMain]');
    if (main.scrollWidth > main.clientWidth) faults.push('the page scrolls sideways');
    for (const plot of document.querySelectorAll('.js-plotly-plot')) {
        const frame = box(plot), name = plot.closest('[class*=st-key-figure-]').querySelector('h2').innerText;
        const texts = [...plot.querySelectorAll('svg text')].filter(text => text.textContent.trim() && box(text).width);
        // A text's box includes its line spacing, and a slanted one's is far larger than its letters.
        const angle = text => Math.abs(text.getAttribute('transform')?.match(/rotate\((-?[\d.]+)/)?.[1] ?? 0);
        const inked = text => {
            const {left, right, top, bottom} = box(text), [x, y] = angle(text) == 90 ? [2, 0] : [0, 2];
            return {left: left + x, right: right - x, top: top + y, bottom: bottom - y};
        };
        const overlap = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
        const jut = a =>
            Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
        const found = new Map();
        texts.forEach((text, index) => {
            const own = inked(text);
            if (jut(own) > slack) found.set('clipped', `“${text.textContent}” is clipped`);
            for (const other of angle(text) % 90 ? [] : texts.slice(0, index))
                if (!(angle(other) % 90) && overlap(own, inked(other)) > slack)
                    found.set('overlap', `“${text.textContent}” overlaps “${other.textContent}”`);
        });
        if (!plot.closest('[aria-label*="Export gives the numbers"]')) found.set('alt', 'it has no text alternative');
        const {w, h} = plot._fullLayout._size;
        if (Math.min(w, h) < 60) found.set('small', `its plot is only ${w} by ${h} pixels`);
        faults.push(...[...found.values()].map(fault => `${name}: ${fault}`));
    }
    return faults;
}
