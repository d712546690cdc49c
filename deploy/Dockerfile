# UNTESTED: no test builds or runs this image. From the repository's root: docker build -f deploy/Dockerfile .
FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci
COPY tsconfig.json tsconfig.build.json ./
COPY src src
COPY persistence persistence
COPY api api
RUN npx tsc -p tsconfig.build.json && npm prune --omit=dev

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json openapi.yaml ./
COPY persistence/redis/*.lua persistence/redis/
RUN install -d -o node /data
USER node
ENV NODE_ENV=production DOGEAR_HOST=0.0.0.0 DOGEAR_DATA=/data
EXPOSE 4680 4681
# No shell or npm in between, so that SIGTERM reaches Dogear.
ENTRYPOINT ["node", "dist/api/cli/main.js"]
CMD ["serve"]
